"""Warm workers: what a misbehaving case costs, and what forks share."""

import subprocess

import pytest
from contained import environment_python
from workers import Workers


@pytest.fixture
def workers(tenon):
    with Workers(tenon, output_mb=1) as started:
        yield started


MISHAPS = {
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed", "SIGSEGV"),
    "abort": ("import os; os.abort()", "crashed", "SIGABRT"),
    "exit": ("import os; os._exit(7)", "exited", "status 7"),
    "clean exit": ("import os; os._exit(0)", "exited", "status 0"),
    "sys.exit": ("raise SystemExit(2)", "raised", "SystemExit: 2"),
    "input": ("input()", "raised", "EOFError"),
    "flood": ("for _ in range(10**5): print('x' * 999)", "output", "sandbox.output_mb"),
    "noise": (
        "import os, tenon_worker.serve as s; s._own[0].send(b'}{\\n')",
        "protocol",
        "channel",
    ),
    "not JSON": ("result = object()", "raised", "TypeError"),
}


@pytest.mark.parametrize("worker", ["root", "fork"])
def test_a_mishap_costs_one_request(workers, worker):
    workers("prepared = 41", do="prepare")
    for name, (source, end, words) in MISHAPS.items():
        outcome = workers(f"emit({{'case': {name!r}}})\n{source}", worker=worker)
        assert (outcome["end"], outcome["records"]) == (end, [{"case": name}]), outcome
        assert words in outcome["what"]
        assert workers.result("result = prepared + 1", worker=worker) == 42


def test_a_hang_is_ended_and_located_though_it_ignores_signals(workers):
    workers(
        """
        import signal, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        def stuck_here():
            time.sleep(600)
        """,
        worker="a",
    )
    outcome = workers("stuck_here()", worker="a", timeout=1)
    assert (outcome["end"], outcome["what"]) == ("timeout", "ran past 1 s")
    assert "in stuck_here" in outcome["output"]


def test_a_death_is_noticed_while_a_child_holds_the_channel(workers):
    outcome = workers("import os, time\nif os.fork(): os._exit(5)\ntime.sleep(600)", worker="a")
    assert outcome["what"] == "exited with status 5"


def test_a_copy_made_by_the_code_does_not_answer_too(workers):
    source = "import os\npid = os.fork()\nif pid: os.waitpid(pid, 0)\nresult = bool(pid)"
    assert workers.result(source) is True
    assert workers.result("result = 2") == 2


def test_forks_start_from_the_parent_and_leave_it_alone(workers):
    workers("import os; seen = []", do="prepare")
    step = "seen.append(1); result = [len(seen), os.listdir()]; open('left', 'w').close()"
    assert [workers.result(step, do="forked") for _ in range(2)] == [[1, []], [1, []]]
    assert [workers.result(step, worker="a") for _ in range(2)] == [[1, []], [2, ["left"]]]
    assert workers.result(step, worker="b", parent="a") == [3, []]
    assert workers.result("result = seen") == []


def test_a_fork_that_kills_its_parent_gets_a_new_one(workers):
    workers("prepared = 1", do="prepare")
    source = "import os, time; os.kill(os.getppid(), 9); time.sleep(600)"
    assert workers(source, worker="a")["end"] == "crashed"
    assert workers.result("result = prepared", worker="a") == 1


def test_a_parent_with_a_thread_pool_starts_new_interpreters(workers):
    workers(
        """
        import ctypes, os
        made_in = os.getpid()
        libc = ctypes.CDLL(None)
        for _ in range(4):
            libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
        """,
        do="prepare",
    )
    assert workers.result("result = made_in == os.getpid()", do="forked") is True


def test_workers_run_side_by_side(workers):
    pipe = workers("")["scratch"] + "/meeting"
    workers(f"import os; os.mkfifo({pipe!r})")
    workers(f"result = open({pipe!r}).read()", do="send", worker="reader")
    workers(f"with open({pipe!r}, 'w') as f: f.write('met')", do="send", worker="writer")
    ended = [workers(do="wait") for _ in range(2)]
    assert {one["worker"]: one["result"] for one in ended} == {"reader": "met", "writer": None}


def test_records_renew_the_output_limit(workers):
    source = "for i in range(8): print('x' * 300_000); emit({'i': i})"
    assert workers(source, renew=True)["end"] == "returned"
    assert workers(source)["end"] == "output"


def test_messages_are_strict_json_of_any_size(workers):
    source = r"result = [float('nan'), -1e999, 'a\0b', '\udc80', 'é', len(%r)]" % ("y" * 3_000_000)
    assert workers.result(source) == ["nan", "-inf", "a\\x00b", "\\udc80", "é", 3_000_000]


def test_a_project_module_cannot_shadow_what_the_worker_imports(tenon, write):
    write("gc.py", "raise SystemExit('shadowed')")
    write("warnings.py", "raise SystemExit('shadowed')")
    write("mine.py", "VALUE = 3")
    with Workers(tenon) as workers:
        assert workers.result("import mine; result = mine.VALUE", do="forked") == 3


def test_a_pool_imports_a_large_library_once(workers, write):
    write("torch.py", "import os\nMADE_IN = os.getpid()")
    write("small.py", "import os\nMADE_IN = os.getpid()")
    workers(do="pool", worker="a", modules=["torch"])
    workers(do="pool", worker="b", modules=["torch", "small", "not_installed"])
    ask = """
        import sys
        result = [getattr(sys.modules.get(name), "MADE_IN", 0) for name in ("torch", "small")]
    """
    first, second = workers.result(ask, worker="a"), workers.result(ask, worker="b")
    assert first[0] == second[0] != 0
    assert first[1] == 0 != second[1]


@pytest.mark.parametrize("level", ["bubblewrap", "landlock"])
def test_a_virtual_environment_behind_a_link_finds_its_editable_installs(tenon, tmp_path, level):
    venv = tmp_path / "real é" / "venv"
    subprocess.run([environment_python("python"), "-m", "venv", "--without-pip", venv], check=True)
    (tmp_path / "link").symlink_to(venv.parent)
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "edited.py").write_text("VALUE = 5")
    next(venv.glob("lib/*/site-packages")).joinpath("edited.pth").write_text(f"{elsewhere}\n")
    with Workers(tenon, tmp_path / "link/venv/bin/python", level=level) as workers:
        assert workers.result("import edited; result = edited.VALUE") == 5


USE_PROCESSES = """
import concurrent.futures, multiprocessing, operator
result = []
for method in ("fork", "forkserver"):  # the defaults before Python 3.14, and since
    context = multiprocessing.get_context(method)
    with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
        result.append(pool.submit(operator.add, 1, 2).result())
    done, number = context.Semaphore(0), context.Value("i", 4)
    context.Process(target=operator.methodcaller("release"), args=(done,)).start()
    result.append(done.acquire(timeout=20) and not done.acquire(False) and number.value)
"""


@pytest.mark.parametrize("level", ["bubblewrap", "landlock"])
def test_multiprocessing_works(tenon, level):
    with Workers(tenon, level=level) as workers:
        assert workers.result(USE_PROCESSES) == [3, 4, 3, 4]
