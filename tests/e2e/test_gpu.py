"""A machine with a GPU, played by a stand-in device. Every socket here is the test's own."""

import os
import socket

import pytest
from contained import environment_python
from workers import Workers

# What CUDA does as it starts.
START_CUDA = """
import errno, os, socket
open("/dev/nvidiactl", "w").close()
daemon, own = (socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(2))
own.bind("")
own.listen()
absent = daemon.connect_ex("control") == errno.ENOENT
result = [absent, os.environ["CUDA_VISIBLE_DEVICES"]]
"""


@pytest.fixture(autouse=True)
def device(tenon):
    stand_in = ["--dev", "/dev", "--dev-bind", "/dev/null", "/dev/nvidiactl"]
    tenon.under = ["bwrap", "--dev-bind", "/", "/", *stand_in]
    tenon.env["CUDA_VISIBLE_DEVICES"] = "3"


@pytest.mark.parametrize("level", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_SEQPACKET", "SOCK_DGRAM"])
def test_cuda_can_start_and_no_listener_is_reached(tenon, level, kind):
    folder = os.open(tenon.cwd, os.O_PATH)  # its name may be too long for a socket's
    abstract = f"\0tenon-test-{os.getpid()}"
    with Workers(tenon, level=level, gpu="true") as workers:
        assert workers.result(START_CUDA) == [True, "3"]
        for bound, name in ((f"/proc/self/fd/{folder}/agent", "agent"), (abstract, abstract)):
            with socket.socket(socket.AF_UNIX, getattr(socket, kind)) as listener:
                listener.bind(bound)
                listener.setblocking(False)
                if kind != "SOCK_DGRAM":
                    listener.listen()
                made = f"os.chdir({str(tenon.cwd)!r}); socket.socket(socket.AF_UNIX, socket.{kind})"
                for use in (f"connect({name!r})", f"sendto(b'x', {name!r})"):
                    outcome = workers(f"import os, socket; {made}.{use}")
                    assert outcome["end"] == "raised" and "Errno" in outcome["what"]
                with pytest.raises(BlockingIOError):
                    listener.recv(1) if kind == "SOCK_DGRAM" else listener.accept()
    os.close(folder)


@pytest.mark.parametrize(
    ("code", "allowed", "gets_it"),
    [
        ("def f():\n    import torch\n    return torch.ones(1).cuda()", "true", True),
        ("def f():\n    import torch\n    return torch.ones(1).cuda()", "false", False),
        ("def f():\n    import torch\n    return torch.ones(1)", "true", False),
        ("def price_of_gpu():\n    return 1", "true", False),
    ],
)
def test_only_code_that_uses_a_gpu_gets_it(tenon, write, code, allowed, gets_it):
    write("probe.py", "import os\nraise RuntimeError(os.path.exists('/dev/nvidiactl'))")
    write("mod.py", f"import probe\n{code}")
    python = ("--python", environment_python("python"))
    said = tenon("run", "mod.py", *python, "--set", f"sandbox.gpu={allowed}", expect=None).stderr
    assert f"RuntimeError: {gets_it}" in said


NAME_A_THREAD = """
import os, threading
with open(f"/proc/{os.getpid()}/task/{threading.get_native_id()}/comm", "w") as name:
    name.write("cuda")
kernel_is_open = os.access("/proc/sys/kernel/core_pattern", os.W_OK)
result = [kernel_is_open, os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"]]
"""


def test_cuda_can_name_its_threads_and_the_kernel_stays_closed(tenon):
    with Workers(tenon, level="bubblewrap", gpu="true") as workers:
        assert workers.result(NAME_A_THREAD) == [False, "1"]


def test_under_landlock_cuda_can_name_its_threads_where_the_kernel_is_closed(tenon):
    closed = ["--ro-bind", "/proc/sys", "/proc/sys", "--ro-bind-try", *["/proc/sysrq-trigger"] * 2]
    tenon.under += closed
    with Workers(tenon, level="landlock", gpu="true") as workers:
        assert workers.result(NAME_A_THREAD) == [False, "1"]


def test_each_library_is_also_tried_on_the_gpu(tenon):
    done = tenon("diff", "mine", "--libs", "torch", "--json")
    assert "torch stays on the CPU" in done.stderr
    assert (list(done.json["libraries"]), done.json["missing"]) == (["torch"], {})
