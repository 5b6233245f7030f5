"""What the workbench does to a real terminal. None of it needs a run."""

import base64
import os
import re
import signal

import pytest
from terminal import PASTE_ON, Terminal


def test_a_first_start_guides_and_leaves_no_trace(tenon):
    with Terminal(tenon) as terminal:
        assert "Write a pytest suite" in terminal.text
        assert terminal.finish("q") == 0
        assert terminal.restored


def test_resizing_keeps_what_is_open(tenon):
    with Terminal(tenon) as terminal:
        terminal.press(":", "them")
        for size in [(160, 48), (1, 1), (39, 9), (2, 70), (80, 24)]:
            terminal.resize(*size)
            if size == (39, 9):
                assert "Too small" in terminal.text
            elif size[0] >= 80:
                assert "› them" in terminal.text
                assert "Esc cancel" in terminal.lines[-1]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGABRT, signal.SIGQUIT])
def test_the_terminal_is_restored_after_a_signal(tenon, number):
    with Terminal(tenon) as terminal:
        terminal.process.send_signal(number)
        assert terminal.finish() == (130 if number in (signal.SIGTERM, signal.SIGINT) else -number)
        assert terminal.restored


def test_the_death_of_the_engine_is_reported(tenon):
    with Terminal(tenon) as terminal:
        os.kill(terminal.engine_pid, signal.SIGKILL)
        assert terminal.finish() == 3
        assert terminal.restored
        assert "the engine stopped" in terminal.printed


def test_suspending_returns_to_the_shell_and_back(tenon):
    script = 'set -m; "$0"; echo stopped $?; read -r _; fg; echo ended $?'
    with Terminal(tenon, argv=["bash", "-c", script, tenon.binary]) as terminal:
        terminal.press("Ctrl-Z", wait=None)
        terminal.wait_for("stopped 148")
        assert terminal.restored
        terminal.press_and_return("Enter")
        terminal.press("?")
        assert "Keys" in terminal.text
        terminal.finish("Esc", "q")
        assert "ended 0" in terminal.printed


def test_pastes_and_unknown_keys_are_not_commands(tenon):
    with Terminal(tenon) as terminal:
        terminal.press("\x1b[200~q\nq\x1b[201~", "\x1b[27;5;113q")
        terminal.press(":", "\x1b[200~日本\nq\x1b[201~")
        assert "› 日本 q" in terminal.text


def test_copying_sends_osc_52(tenon):
    with Terminal(tenon) as terminal:
        terminal.press("y")
        sent = re.search(rb"\x1b]52;c;(.*?)\x07", terminal.output).group(1)
        assert "Write a pytest suite" in base64.b64decode(sent, validate=True).decode()


def test_the_mouse_is_off_until_asked_for(tenon):
    with Terminal(tenon) as terminal:
        assert b"1000h" not in terminal.output
        terminal.press(":", "mouse", "Enter")
        column = terminal.lines[-1].index("? help") + 1
        terminal.press(f"\x1b[<0;{column};24M\x1b[<0;{column};24m")
        assert "Keys" in terminal.text
        terminal.finish("Esc", "q")
        assert terminal.output.rfind(b"1000l") > terminal.output.rfind(b"1000h") > 0


def colours(terminal):
    cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
    return {cell.fg for cell in cells} | {cell.bg for cell in cells}


def test_themes_and_no_color(tenon):
    with Terminal(tenon, "home", "--set", "ui.theme=dark") as terminal:
        assert "default" not in colours(terminal)
        terminal.press(":", "theme", "Enter", "mono", "Enter")
        assert colours(terminal) == {"default"}
    with Terminal(tenon, "home", "--set", "ui.theme=dark", env={"NO_COLOR": "1"}) as terminal:
        assert colours(terminal) == {"default"}


@pytest.mark.parametrize("env", [{"LANG": "C"}, {"LANG": "C", "TERM": "vt100"}])
def test_outside_utf8_only_ascii_is_sent(tenon, env):
    with Terminal(tenon, env=env) as terminal:
        terminal.press("?")
        assert "+>Keys -" in terminal.text
        assert terminal.output.isascii()


def test_a_bad_keymap_is_reported_before_the_screen_is_taken(tenon):
    keys = tenon.home / ".config/tenon/keys.yaml"
    keys.parent.mkdir(parents=True)
    keys.write_text("home:\n  resume: n\n")
    with Terminal(tenon, wait=None) as terminal:
        assert terminal.finish() == 2
        assert "keys.yaml:2" in terminal.printed
        assert PASTE_ON not in terminal.output


def test_a_bad_target_ends_as_it_would_without_the_workbench(tenon):
    with Terminal(tenon, "run", "missing.py", wait=None) as terminal:
        assert terminal.finish() == 2
        assert "missing.py" in terminal.printed
        assert terminal.restored
