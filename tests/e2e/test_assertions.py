"""A suite fails when the code goes wrong, and records nothing broken, unsteady or secret."""

import getpass
import textwrap
from pathlib import Path

FLAGS = ("--generator", "search", "--seed", 1, "--set", "run.mutation_seconds=0", "--json")


def generate(tenon, write, source, *flags, env=None):
    write("subject.py", source)
    result = tenon("run", "subject.py", *FLAGS, "--max-calls", 500, *flags, env=env).json
    return result, Path(result["test_file"]).read_text()


def failed_functions(done, names):
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    return {name for name in names if any(f"::test_{name}" in line for line in failures)}


# Each function's right result, and a wrong one that a loose assertion would let through.
MISTAKES = {
    "sine": ("math.sin(0.5) / 3", "math.sin(0.5) / 3 * (1 + 1e-7)"),
    "crc": ("zlib.crc32(b'tenon')", "zlib.crc32(b'tenon') + 1"),
    "tiny": ("6.6e-34 * 2.0", "6.6e-34 * 3.0"),
    "ramp": ("np.arange(40) / 7", "(np.arange(40) / 7)[::-1]"),
    "grid": ("np.arange(900.0).reshape(30, 30) / 7", "np.arange(900.0).reshape(30, 30).T / 7"),
    "large": ("np.arange(90000.0) / 7", "np.arange(90000.0) / 7 + (np.arange(90000) == 5)"),
    "halves": ("np.float32([1, 2]) / 3", "np.float32([1, 2.001]) / 3"),
    "colours": ("list({'red', 'green', 'blue'})", "list({'red', 'green', 'black'})"),
    "stamped": ("{'at': time.time(), 'n': 3}", "{'at': time.time(), 'n': 4}"),
    "located": ("(id(object()), 'here')", "(id(object()), 'there')"),
    "counted": ("(yield 1) or 5", "(yield 1) or 6"),
}


def module_of(side):
    functions = (f"def {name}():\n    return {pair[side]}\n" for name, pair in MISTAKES.items())
    return "import math, time, zlib\nimport numpy as np\n" + "".join(functions)


def test_what_is_steady_is_held_to_its_precision(tenon, write, plain_pytest):
    _, text = generate(tenon, write, module_of(0))
    done = plain_pytest()
    assert done.returncode == 0, done.stdout + text
    write("subject.py", module_of(1))
    assert failed_functions(plain_pytest(), MISTAKES) == set(MISTAKES), text


EXAMPLES = '''
def root(x):
    """
    >>> root(-1)
    Traceback (most recent call last):
        ...
    ValueError: negative
    """
    return abs(x) ** 0.5

def greet(name):
    """
    >>> greet("Ann")
    Hello, Ann!
    """
    print("Hello " + name)

def seconds(years):
    """
    >>> seconds(100)
    3153600000
    """
    return years * 365 * 24 * 360

def ratio(a, b):
    """
    >>> ratio(1, 0)
    0
    """
    return a / b

def listed(n):
    """
    >>> listed(30)  # doctest: +ELLIPSIS
    [0, 1, ..., 29]
    >>> listed(3)  # doctest: +NORMALIZE_WHITESPACE
    [0,   1,
     2]
    >>> listed(2)  # doctest: +SKIP
    'never run'
    >>> listed("x")  # doctest: +IGNORE_EXCEPTION_DETAIL
    Traceback (most recent call last):
    TypeError: other words
    """
    return list(range(n))
'''


def test_examples_are_judged_as_doctest_does_and_never_contradicted(tenon, write, plain_pytest):
    _, text = generate(tenon, write, EXAMPLES)
    found = tenon("findings", "list", "--json").jsonl
    assert sorted((each["api"], each["law"], each["verdict"]) for each in found) == [
        (f"subject.{name}", "docstring-example", "defect")
        for name in ("greet", "ratio", "root", "seconds")
    ], text
    assert plain_pytest().returncode == 0, text
    mended = (
        EXAMPLES.replace("* 360", "* 3600")
        .replace('"Hello " + name', 'f"Hello, {name}!"')
        .replace("return a / b", "return a / b if b else 0")
        .replace(
            "    return abs", "    if x < 0:\n        raise ValueError('negative')\n    return abs"
        )
    )
    write("subject.py", mended)
    done = plain_pytest("--runxfail")
    assert done.returncode == 0, done.stdout + text


def test_nothing_that_the_machine_decides_is_recorded(tenon, write, project):
    write("sub/.env", "HUSH-file\n")
    source = textwrap.dedent("""
        import getpass, os, platform
        HERE = os.path.dirname(__file__)
        AT_IMPORT = os.environ.get("SERVICE_TOKEN", "")
        def from_file():
            with open(os.path.join(HERE, "sub", ".env")) as file:
                return file.read()
        def header():
            return "Bearer " + os.environ.get("SERVICE_TOKEN", "")
        def backwards():
            return AT_IMPORT[::-1]
        def user():
            return "user " + getpass.getuser()
        def host():
            return "host " + platform.node()
        def folder():
            return HERE
        def both():
            return os.getcwd(), 4711
        """)
    _, text = generate(
        tenon, write, source, "--set", "sandbox.env=SERVICE_TOKEN", env={"SERVICE_TOKEN": "HUSH-it"}
    )
    for private in ("HUSH", "HSUH", f"user {getpass.getuser()}", '"host ', str(project)):
        assert private not in text
    assert "4711" in text
