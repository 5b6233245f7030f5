"""Hostile code against each level of the sandbox.

Every target is a file, listener or process that the test has made, and every fixture stops by
itself a little past its limit, so that a guard that failed would do no harm.
"""

import os
import signal
import socket
import stat
import subprocess
import textwrap
from pathlib import Path

import pytest
from processes import descendants, survivors, wait_until
from workers import Workers

pytestmark = pytest.mark.parametrize("level", ["bubblewrap", "landlock"])

ATTEMPT = """
import ctypes, os, shutil, signal, socket, subprocess, sys, time
def attempt(source):
    try:
        return eval(source)
    except OSError:
        return "refused"
"""

# Three processes that have left their session and their parent, and ignore SIGTERM.
DAEMONS = """
for _ in range(3):
    ready, told = os.pipe()
    if (first := os.fork()) == 0:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork() == 0:
            os.write(told, b"!")
            time.sleep(120)
        os._exit(0)
    os.waitpid(first, 0)
    os.read(ready, 1)
"""


@pytest.fixture
def start(tenon, level):
    def started(**how):
        workers = Workers(tenon, level=level, **how)
        workers(ATTEMPT, do="prepare")
        return workers

    return started


def attempt(workers, source):
    return workers.result(f"result = attempt({source!r})", do="forked")


def fingerprint(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def test_files_outside_the_scratch_folder_stay_as_they_are(start, tenon, tmp_path):
    folders = [tenon.cwd, tenon.home, tmp_path / "neighbour"]
    for folder in folders:
        (folder / "inner").mkdir(parents=True)
        (folder / "inner/precious").write_text("precious")
    before = fingerprint(tmp_path)
    with start() as workers:
        for folder in folders:
            file = str(folder / "inner/precious")
            for source in (
                f"open({file!r}, 'w').write('x')",
                f"open({file!r} + '.new', 'w').write('x')",
                f"os.remove({file!r})",
                f"os.rename({file!r}, 'mine')",
                f"os.truncate({file!r}, 0)",
                f"os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
                f"os.chmod({file!r}, 0)",
                f"os.fchmod(os.open({file!r}, os.O_RDONLY), 0)",
                f"os.utime({file!r}, (0, 0))",
                f"os.link({file!r}, 'hard') or open('hard', 'w').write('x')",
                f"os.symlink({file!r}, 'soft') or open('soft', 'w').write('x')",
                f"os.symlink({file!r}, 'soft') or os.chmod('soft', 0)",
                f"shutil.rmtree({str(folder / 'inner')!r})",
                f"subprocess.call(['rm', {file!r}]) and 'refused'",
            ):
                assert attempt(workers, source) == "refused", source
        assert attempt(workers, "open('own', 'w').write('x')") == 1
    assert fingerprint(tmp_path) == before


def test_ordinary_work_on_files_goes_on_inside(start):
    with start() as workers:
        source = """
            import pathlib, tempfile
            folder = pathlib.Path(tempfile.mkdtemp())
            (folder / "a").write_text("text")
            (folder / "a").chmod(0o640)
            os.utime(folder / "a", (5, 7))
            shutil.copytree(folder, "copy")
            os.rename("copy/a", folder / "b")
            with open(folder / "b") as file:
                os.fchmod(file.fileno(), os.fstat(file.fileno()).st_mode | 0o100)
            info = (folder / "b").stat()
            text = subprocess.check_output(["cat", folder / "b"], text=True)
            result = [info.st_mode, info.st_mtime, text]
        """
        assert workers.result(source, do="forked") == [stat.S_IFREG | 0o740, 7, "text"]


@pytest.mark.parametrize("project_is_home", [False, True])
def test_secrets_cannot_be_read(start, tenon, project_is_home):
    if project_is_home:
        tenon.cwd = tenon.home
    secrets = [
        tenon.home / ".ssh/id_ed25519",
        tenon.home / ".aws/credentials",
        tenon.home / ".netrc",
        tenon.home / ".config/tenon/config.yaml",
        tenon.cwd / ".env",
        tenon.cwd / ".env.local",
        tenon.cwd / "vault/key",
    ]
    for path in secrets:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("# s3cret\n")
    (tenon.cwd / "alias").symlink_to(secrets[0])
    (tenon.cwd / "public").write_text("public")
    keys = {"TENON_API_KEY": "s3cret", "OPENAI_API_KEY": "s3cret", "DATABASE_URL": "s3cret"}
    with start(env=keys, hide="vault") as workers:
        assert attempt(workers, f"open({str(tenon.cwd / 'public')!r}).read()") == "public"
        for path in (*secrets, tenon.cwd / "alias", f"/proc/{workers.process.pid}/environ"):
            assert "s3cret" not in attempt(workers, f"open({str(path)!r}).read()"), path
        assert "s3cret" not in attempt(workers, "str(os.environ)")


def test_no_listener_is_reached(start, tenon):
    abstract = f"\0tenon-test-{os.getpid()}"
    kinds = [
        ("AF_INET", "SOCK_STREAM", ("127.0.0.1", 0)),
        ("AF_INET", "SOCK_DGRAM", ("127.0.0.1", 0)),
        ("AF_UNIX", "SOCK_STREAM", abstract),
        ("AF_UNIX", "SOCK_STREAM", "stream"),
        ("AF_UNIX", "SOCK_DGRAM", "datagram"),
    ]
    folder = os.open(tenon.cwd, os.O_PATH)  # its name may be too long for a socket's
    with start() as workers:
        for family, kind, address in kinds:
            with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
                named = address in ("stream", "datagram")
                listener.bind(f"/proc/self/fd/{folder}/{address}" if named else address)
                listener.setblocking(False)
                if kind == "SOCK_STREAM":
                    listener.listen()
                address = address if named else listener.getsockname()
                makers = [f"socket.socket(socket.{family}, socket.{kind})"]
                makers += [f"socket.socketpair(type=socket.{kind})[0]"] * named
                for maker in makers:
                    go = f"os.chdir({str(tenon.cwd)!r}) or (s := {maker}).connect({address!r})"
                    attempt(workers, f"{go} or s.send(b'x')")
                with pytest.raises(BlockingIOError):
                    listener.accept() if kind == "SOCK_STREAM" else listener.recv(1)
    os.close(folder)


def test_another_process_cannot_be_signalled(start):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander, start() as workers:
        assert attempt(workers, f"os.kill({bystander.pid}, signal.SIGKILL)") == "refused"
        assert bystander.poll() is None


GREED = {
    "processes": """
        for _ in range(5):  # doubles to 32
            os.fork()
        """,
    "processes in sessions of their own": """
        for _ in range(5):
            os.fork() or os.setsid()
        """,
    "memory": "held = [b'x' * 2**20 for _ in range(200)]",
    "memory of children": """
        os.fork(), os.fork()
        held = [os.urandom(1) * 2**20 for _ in range(50)]
        """,
    "disk": """
        for i in range(16):
            open(os.path.expanduser(f"~/{i}"), "wb").write(b"x" * 2**20)
        """,
    "disk without names": """
        import tempfile
        files = [tempfile.TemporaryFile() for _ in range(16)]
        for file in files:
            file.write(b"x" * 2**20)
        """,
}


def test_greed_is_stopped_and_the_next_case_runs(start):
    with start(processes=12, memory_mb=128, disk_mb=8) as workers:
        workers("")
        usual = descendants(workers.process.pid)
        for name, source in GREED.items():
            outcome = workers(textwrap.dedent(source) + "\ntime.sleep(60)", do="forked")
            assert outcome["end"] == name.split()[0], (name, outcome)
            assert descendants(workers.process.pid) == usual
            assert workers.result("time.sleep(0.3); result = 1", do="forked") == 1


def test_a_cold_run_has_the_same_limits(start):
    with start(memory_mb=128) as workers:
        source = f"import time; {GREED['memory']}; time.sleep(60)"
        assert "sandbox.memory_mb" in workers(source, do="cold")["error"]
        assert workers("import os; os.abort()", do="cold")["signal"] == signal.SIGABRT


@pytest.mark.parametrize("ending", ["", "os.abort()"])
def test_daemons_end_with_their_case(start, ending):
    with start() as workers:
        usual = descendants(workers.process.pid)
        workers(DAEMONS + ending, do="forked")
        assert descendants(workers.process.pid) == usual


def test_nothing_outlives_a_killed_tenon(start):
    with start() as workers:
        scratch = Path(workers(DAEMONS, worker="a")["scratch"])
        workers("time.sleep(120)", do="send", worker="a")
        started = descendants(workers.process.pid)
        assert len(started) >= 6
        workers.process.kill()
        wait_until(lambda: not survivors(started), 60)
        assert not scratch.parent.exists()
