"""How fast the workbench answers, in a real pseudo-terminal on a real run (docs/benchmarks.md)."""

import argparse
import contextlib
import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from program import Tenon
from terminal import DRAWN, Terminal

SIZE = (160, 48)
RATE = 50_000
DIFF_LINES = 5000
SCROLLING = ["PgUp", "k", "k", "PgUp", "Ctrl-D", "j", "g", "PgDn", "Ctrl-D", "G"]

FLOOD = """
def test_floods_the_output(capsys):
    import time
    start = time.monotonic()
    for first in range(0, {lines}, 250):
        with capsys.disabled():
            for number in range(first, first + 250):
                print(f"flood {{number}} of a test that prints its loss: {{number / 7}}")
        time.sleep(max(0, start + (first + 250) / {rate} - time.monotonic()))
    assert number == {lines} - 1
"""


@contextlib.contextmanager
def unemulated(terminal):
    """The emulator is slower than what is measured, so it rests meanwhile."""
    stream, terminal.stream = terminal.stream, SimpleNamespace(feed=len)
    yield
    terminal.stream = stream
    terminal.press("Ctrl-L", wait=DRAWN)


def cpu_ms(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def time_keys(terminal, what, keep_going):
    """Times each key from being sent until its frame has been received."""
    times = []
    with unemulated(terminal):
        cpu = cpu_ms(terminal.process.pid)
        while keep_going(len(times)):
            start = time.perf_counter()
            terminal.press(SCROLLING[len(times) % len(SCROLLING)], wait=DRAWN)
            times.append(1000 * (time.perf_counter() - start))
            next_key = time.monotonic() + random.uniform(0, 0.01)  # out of step with the frames
            while (left := next_key - time.monotonic()) > 0:
                terminal.read(left)
        cpu = cpu_ms(terminal.process.pid) - cpu
    percentiles = statistics.quantiles(times, n=100)
    print(
        f"{what}: median {percentiles[49]:.1f} ms, p99 {percentiles[98]:.1f} ms,"
        f" CPU {cpu / len(times):.1f} ms a key ({len(times)} keys)"
    )


def status_number(pid, name):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name + ":"))


def first_frames(tenon, count):
    for _ in range(count):
        start = time.perf_counter()
        with Terminal(tenon, size=SIZE, wait=None) as terminal:
            terminal.stream = SimpleNamespace(feed=len)
            terminal.read_until(lambda: b"help" in terminal.output, "the first frame")
            yield 1000 * (time.perf_counter() - start)


def edit_block(terminal, folder, text):
    (folder / "block.py").write_text(text)
    terminal.press_and_return("e")
    assert "not taken" not in terminal.text, terminal.text


def long_test(step):
    sums = "".join(f"    total += abs({number} - {step})\n" for number in range(DIFF_LINES // 2))
    return f"def test_sums():\n    total = 0\n{sums}    assert total > 0\n"


def measure_diff(terminal, folder, keys):
    edit_block(terminal, folder, long_test(1))
    edit_block(terminal, folder, long_test(3))
    terminal.press("H", "Tab", "G")
    assert f"/{DIFF_LINES // 1000}0" in terminal.text, terminal.text
    time_keys(terminal, f"scrolling a {DIFF_LINES:,}-line diff", lambda n: n < keys)
    terminal.press("0")


def measure_flood(terminal, folder, lines, keys):
    edit_block(terminal, folder, FLOOD.format(lines=lines, rate=RATE).lstrip())
    terminal.press("a", wait=DRAWN)
    terminal.read_until(lambda: re.search(r"flood \d", terminal.text), "the output")
    start = time.monotonic()
    (log,) = folder.glob("project/.tenon/sessions/*/output.log")

    def is_flooding(_):
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 50_000))
            ended = f"flood {lines - 1} ".encode() in file.read()
        return not ended and time.monotonic() < start + 10 * lines / RATE

    terminal.press("5", "g", "Tab", wait=DRAWN)
    time_keys(terminal, "while tests print", is_flooding)
    rate = lines / (time.monotonic() - start)
    terminal.press("Ctrl-C")
    with log.open() as file:
        kept = {line.split("flood ")[1].split()[0] for line in file if "flood " in line}
    lost = sum(str(number) not in kept for number in range(lines))
    print(f"lines lost from the log: {lost} of {lines:,}, printed at {rate:,.0f} a second")
    time_keys(terminal, f"scrolling a {lines:,}-line log", lambda n: n < keys)
    return lost


def measure_rest(terminal, seconds):
    pids = (terminal.process.pid, terminal.engine_pid)

    def wake_ups():
        return sum(status_number(pid, "voluntary_ctxt_switches") for pid in pids)

    terminal.wait()
    time.sleep(0.2)
    before = wake_ups()
    time.sleep(seconds)
    print(f"wake-ups of the interface and the engine in {seconds} idle s: {wake_ups() - before}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000, help="to print; a multiple of 250")
    parser.add_argument("--keys", type=int, default=1000, help="to time in each scrolling test")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "project").mkdir()
        (folder / "project/double.py").write_text("def double(n: int):\n    return 2 * n\n")
        tenon = Tenon(folder / "project", folder)
        frames = list(first_frames(tenon, 20))
        print(f"first frame: median {statistics.median(frames):.0f} ms, most {max(frames):.0f} ms")
        run = ["run", "double.py", "--max-calls", 50, "--timeout", 600]
        run += ["--set", "sandbox.output_mb=1000"]
        editor = {"EDITOR": f"cp {folder}/block.py", "TMPDIR": os.fspath(folder)}
        with Terminal(tenon, *run, size=SIZE, env=editor) as terminal:
            terminal.press("a", "a")
            measure_rest(terminal, 3)
            measure_diff(terminal, folder, options.keys)
            lost = measure_flood(terminal, folder, options.lines, options.keys)
            peak = status_number(terminal.process.pid, "VmHWM")
            print(f"peak memory of the interface: {peak / 1000:.0f} MB")
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
