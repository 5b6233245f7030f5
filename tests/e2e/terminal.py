"""The workbench in a real pseudo-terminal, read through a terminal emulator.

    with Terminal(tenon, "run", "calculator.py") as terminal:
        terminal.press("a")            # returns once tenon waits for the user again
        assert "YOUR TURN" in terminal.text

Nothing here sleeps. After some keys it sends a probe, a private key sequence that the workbench
answers once the screen is up to date (DRAWN), or once the engine is waiting too (IDLE).
"""

import contextlib
import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pyte

DRAWN = b"\x1b[990~"
IDLE = b"\x1b[991~"
ANSWER = b"\x1b[0n"
PASTE_ON = b"\x1b[?2004h"
ALTERNATE_SCREEN_OFF = b"\x1b[?1049l"
PATIENCE = 300  # seconds; only a hang uses them up

KEYS = {
    "Enter": "\r",
    "Esc": "\x1b",
    "Tab": "\t",
    "Space": " ",
    "Backspace": "\x7f",
    "Up": "\x1bOA",
    "Down": "\x1bOB",
    "PgUp": "\x1b[5~",
    "PgDn": "\x1b[6~",
}


def key_bytes(name):
    if name.startswith("Ctrl-"):
        return bytes([ord(name[5]) & 0x1F])
    return KEYS.get(name, name).encode()


class Emulator(pyte.Screen):
    """Adds what curses sends to an xterm and pyte lacks. Faint text is kept as `blink`."""

    last = " "

    def draw(self, data):
        self.last = data[-1]
        super().draw(data)

    def repeat_character(self, count=1, **_):
        super().draw(self.last * (count or 1))

    def scroll(self, count, edge, step):
        place = self.cursor.y
        self.cursor.y = (self.margins or (0, self.lines - 1))[edge]
        for _ in range(count or 1):
            step()
        self.cursor.y = place

    def scroll_up(self, count=1, **_):
        self.scroll(count, 1, self.index)

    def scroll_down(self, count=1, **_):
        self.scroll(count, 0, self.reverse_index)

    def select_graphic_rendition(self, *attrs, **_):
        faint = attrs[-1:] == (2,) and attrs[-3:-1] not in ((38, 5), (48, 5))
        super().select_graphic_rendition(*attrs)
        if faint:
            self.cursor.attrs = self.cursor.attrs._replace(blink=True)


class Stream(pyte.ByteStream):
    csi = {**pyte.ByteStream.csi, "b": "repeat_character", "S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"repeat_character", "scroll_up", "scroll_down"}


class Terminal:
    """Starts `tenon ARGS` and waits as `press` does. `tenon` is a program.Tenon."""

    def __init__(self, tenon, *args, size=(80, 24), env=None, wait=IDLE, argv=None):
        self.screen = Emulator(*size)
        self.stream = Stream(self.screen)
        self.output = bytearray()  # every byte so far
        self.master, slave = os.openpty()
        self.modes_before = termios.tcgetattr(slave)
        self.resize(*size, wait=None)
        env = {**tenon.env, "TERM": "xterm-256color", **(env or {})}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *(argv or tenon.argv(*args))],
            cwd=tenon.cwd,
            env={name: str(value) for name, value in env.items()},
            stdin=slave,
            stdout=slave,
            stderr=slave,
        )
        os.close(slave)
        if wait:
            self.read_until(lambda: PASTE_ON in self.output, "the workbench to open")
            self.wait(wait)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()

    @property
    def lines(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def engine_pid(self):
        for status in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):
                if f"\nPPid:\t{self.process.pid}\n" in status.read_text():
                    return int(status.parent.name)
        raise AssertionError("the engine is not running")

    def read(self, timeout):
        """Takes in what has come. False once the terminal has closed."""
        if not select.select([self.master], [], [], timeout)[0]:
            return True
        try:
            data = os.read(self.master, 1 << 16)
        except OSError:
            return False
        self.output += data
        self.stream.feed(data)
        return bool(data)

    def read_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline or not self.read(1):
                raise AssertionError(f"gave up waiting for {what}:\n{self.text}")

    def wait(self, probe=IDLE, after=b""):
        start = len(self.output)
        os.write(self.master, after + (probe or b""))
        if probe:
            self.read_until(lambda: self.output.find(ANSWER, start) >= 0, "the probe's answer")

    def wait_for(self, text):
        """For what appears while a job runs, or while the workbench has left the terminal."""
        self.read_until(lambda: text in self.text, repr(text))

    def press(self, *keys, wait=IDLE):
        """Each is a name such as "Enter" or "Ctrl-C", or text to type. `wait` may be None."""
        for key in keys:
            self.wait(wait, after=key_bytes(key))

    def press_and_return(self, key):
        """For a key that hands the terminal to an editor, which then exits."""
        start = len(self.output)
        self.press(key, wait=None)
        self.read_until(lambda: self.output.find(PASTE_ON, start) >= 0, "the workbench to return")
        self.wait()

    def resize(self, columns, rows, wait=IDLE):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.wait(wait)

    def finish(self, *keys):
        """Presses keys that end tenon, and returns its exit code."""
        self.press(*keys[:-1])
        self.press(*keys[-1:], wait=None)
        deadline = time.monotonic() + PATIENCE
        while self.read(1):
            assert time.monotonic() < deadline, f"tenon did not exit:\n{self.text}"
        return self.process.wait(PATIENCE)

    @property
    def printed(self):
        """What was written after the workbench left the screen."""
        return self.output.rpartition(ALTERNATE_SCREEN_OFF)[2].decode(errors="replace")

    @property
    def restored(self):
        """Whether the terminal is again as it was found."""
        left = self.output.rfind(ALTERNATE_SCREEN_OFF) > self.output.rfind(b"\x1b[?1049h")
        unpasted = self.output.rfind(b"\x1b[?2004l") > self.output.rfind(PASTE_ON)
        return left and unpasted and termios.tcgetattr(self.master) == self.modes_before

    def hang_up(self):
        """Closes the terminal, and returns tenon's exit code."""
        if self.master is not None:
            os.close(self.master)
            self.master = None
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
