"""What the worker's reading of code says that it can reach. None of that code is called."""

import json
import subprocess
import textwrap

import pytest
import yaml
from contained import environment_python, run_contained
from program import SOURCE

ASK = """
import json, sys
sys.path.insert(0, sys.argv[1])
from tenon_worker import serve, subject
from tenon_worker.reach import survey
request = json.load(open("request.json"))
load = {"module": "tool", "file": request["root"] + "/tool.py", "by_path": False, "focus": None}
loaded = subject.load({**load, "paths": [request["root"]], "cwd": ".", "measure": False}, None)
assert "failure" not in loaded, loaded
found = {name: survey.target({**request, "callables": [name]}, None) for name in request["names"]}
print(json.dumps({**found, "tests": survey.tests(request, None)}))
"""

HEAD = """
import atexit, ctypes, functools, importlib, os, pathlib, shutil as sh, sqlite3, threading
import os as system, typing
from os import remove as erase
from subprocess import *
import near
try:
    import not_installed
except ImportError:
    not_installed = None

LIBC = ctypes.CDLL(None)
LIBC.getpid.restype = ctypes.c_int
ALIAS = os.rmdir
TABLE = {"a": [functools.partial(os.remove, "x")]}
DISK = near.Disk()
LATE = None
LOG = open("/tmp/log", "a")
MEMORY = sqlite3.connect(":memory:")
STORE = sqlite3.connect("/tmp/store")
COPY = "VACUUM INTO ?"

def load():
    global LATE
    LATE = ctypes.CDLL(None)

class Base(near.Disk):
    def size(self): return 1
    def native(self): return LIBC.getpid()

Base.added = lambda self: erase("x")

def later(work): threading.Timer(1, work).start()

class Pair(typing.NamedTuple):
    first: int
    second: int

class Temporary:
    def __del__(self): os.remove("x")
"""
PURE = [
    "os.path.join(x, os.sep)",
    "x.replace('a', 'b') + x.remove(1)",
    "pathlib.PurePath(x).suffix",
    "(lambda open, erase: open(erase))(x, x)",
    "near.add(1, 2)",
    "ctypes.c_uint8(x).value",
    "Base().size()",
    "Pair(x, x).first",
    "importlib.import_module('near').add(x, x)",
    "getattr(x, 'real')",
    "threading.Timer(1, print).start()",
    "CalledProcessError(1, x)",
    "raise ValueError(\"cannot attach 'x'\")",
    "import io, torch; buffer = io.BytesIO(); torch.save(x, buffer)",
]
GUARDED = [
    "system.remove(x)",
    "erase(x)",
    "sh.move(x, x)",
    "run(x)",
    "ALIAS(x)",
    "TABLE[x][0]()",
    "list(map(os.unlink, x))",
    "x.unlink()",
    "x.replace(x)",
    "open(x, 'a')",
    "near.wipe(x)",
    "near.Opens(x)",
    "near.wrapped(x)",
    "DISK.clear()",
    "Base().clear()",
    "getattr(os, x)(x)",
    "eval(x)",
    "__import__('shutil').rmtree(x)",
    "importlib.import_module(x)",
    "importlib.import_module('late').wipe(x)",
    "not_installed.tidy(x)",
    "sqlite3.connect(x)",
    "(o := os).remove(x)",
    "import numpy; numpy.save(x, x)",
    "from late import wipe; wipe(x)",
    "import noisy",
    "import logging; (lambda module: module.FileHandler(x))(logging)",
    "importlib.import_module('noisy')",
    "import lazy; lazy.anything(x)",
    "Base().added()",
    "MEMORY.execute(x)",
    "pathlib.Path.replace(x, x)",
    "t = threading.Thread(target=erase); t.start(); t.join()",
    "x.submit(erase).result()",
]
REFUSED = [
    "LIBC.unlink(x)",
    "LATE.unlink(x)",
    "Base().native()",
    "near.native(x)",
    "getattr(near, x)(x)",
    "from late import native; native(x)",
    "eval('ctypes.CDLL(None)')",
    "os.mkfifo(x)",
    "os.unlink('a', dir_fd=x)",
    "x.execute('VACUUM INTO ?')",
    "import torch; torch.save(x, x)",
    "atexit.register(near.wipe, x)",
    "threading.Thread(target=lambda: erase(x)).start()",
    "Temporary()",
    "later(erase)",
    "x.submit(erase)",
    "threading.Thread(target=erase).start(); ''.join(x)",
    "LOG.truncate(0)",
    "STORE.execute(x)",
    "x.execute(COPY)",
    "import torch; torch.jit.script(x).save(x)",
    "import compiled; compiled.drop(x)",
]
NEAR = """
    import contextlib, ctypes, os

    def add(a, b): return a + b
    def wipe(x): os.remove(x)
    def native(x): ctypes.CDLL(None).unlink(x)

    @contextlib.contextmanager
    def wrapped(x): yield wipe(x)

    class Disk:
        def clear(self): self._clear()
        def _clear(self): wipe("x")

    class Opens:
        def __init__(self, x): self.file = open(x, mode="w")
"""


@pytest.fixture
def ask(write, project):
    def run(source, names=(), text=""):
        write("tool.py", source)
        write("near.py", NEAR)
        rules = yaml.safe_load((SOURCE / "core/data/reach.yaml").read_text())
        request = {"rules": rules, "root": str(project), "names": list(names), "test_file": "t.py"}
        write("request.json", json.dumps({**request, "text": textwrap.dedent(text)}))
        python, worker = environment_python("python"), SOURCE / "core/worker"
        done = run_contained(
            [python, "-c", ASK, worker], python=python, cwd=project, readable=[worker]
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def verdict(reply):
    return "refused" if reply["refused"] else "guarded" if reply.get("reason") else "pure"


def test_each_way_to_reach_outside_is_found(ask, write, project):
    write("late.py", NEAR)
    write("lazy.py", "import os\ndef __getattr__(name): return os.remove\n")
    write("noisy.py", "import os\nos.system('true')\n")
    source = write("compiled.c", "#include <unistd.h>\nint drop(char *p) { return unlink(p); }\n")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", project / "compiled.so", source], check=True)
    expected = {
        **dict.fromkeys(PURE, "pure"),
        **dict.fromkeys(GUARDED, "guarded"),
        **dict.fromkeys(REFUSED, "refused"),
    }
    names = {f"f{index}": body for index, body in enumerate(expected)}
    found = ask(HEAD + "".join(f"\ndef {n}(x):\n    {body}\n" for n, body in names.items()), names)
    for reply in found.values():  # the import, which hands on os.remove, is not in question
        if (reply.get("reason") or "").startswith("the import"):
            del reply["reason"]
    assert {body: verdict(found[name]) for name, body in names.items()} == expected


@pytest.mark.parametrize(
    "statement, expected",
    [
        ("HANDLERS = [near.wipe, near.native]", "pure"),
        ("if os.path.exists('x'): near.wipe('x')", "guarded"),
        ("class A:\n    if os.path.exists('x'): os.remove('x')", "guarded"),
        ("[step('x') for step in [near.wipe] if os.path.exists('x')]", "guarded"),
        ("class A:\n    @property\n    def p(self): near.wipe('x')\nB = A.p", "guarded"),
        ("if os.path.exists('x'): near.native(b'x')", "refused"),
        ("@atexit.register\ndef end():\n    if os.path.exists('x'): os.remove('x')", "refused"),
    ],
)
def test_what_an_import_can_do_counts_for_every_callable(ask, statement, expected):
    found = ask(f"import atexit, os, near\n{statement}\ndef f(): return 1\n", ["f"])["f"]
    assert verdict(found) == expected
    assert found.get("at_import", False) == (expected == "guarded")


def test_a_test_file_is_read_as_the_target_is(ask):
    text = """\
        import os, pytest, near, tool
        os.remove("x")
        @pytest.fixture(scope="module")
        def early(): near.wipe("x")
        @pytest.fixture
        def library(): return near.native("x")
        def test_through_a_fixture(library): assert tool.f()
        def test_switches_the_guard_off(): outside_guard.allowed = None
        def test_writes(monkeypatch):
            monkeypatch.setattr(near, "add", None)
            near.wipe("x")
        def teardown_function(): near.wipe("x")
        @pytest.fixture
        def tmp_path(): return "/"
    """
    found = ask("def f(): return 1\n", text=text)["tests"]
    assert sorted(problem["line"] for problem in found["problems"]) == [2, 4, 7, 8, 12, 14]
    assert found["reason"].endswith("can run os.remove")
