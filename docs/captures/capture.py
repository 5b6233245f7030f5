"""Makes the pictures in this folder from real runs: `make captures`.

It needs pyte, and the environment that `tenon env create torch` makes.
"""

import itertools
import shutil
import sys
import tempfile
from html import escape
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parents[1] / "tests" / name) for name in ("e2e", "support")]

from program import FIXTURES, Tenon  # noqa: E402
from terminal import Terminal  # noqa: E402

SIZE = (132, 36)
WIDTH, HEIGHT, MARGIN = 9, 19, 10  # of a cell, in pixels
BACKGROUND = "1c1c1c"
FONTS = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"

# Borders and bars are drawn as shapes, because fonts leave gaps between them.
ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ur", "┘": "ul", "├": "udr", "┤": "udl"}
ARM_PATHS = {
    "l": f"h-{WIDTH / 2}",
    "r": f"h{WIDTH / 2}",
    "u": f"v-{HEIGHT / 2}",
    "d": f"v{HEIGHT / 2}",
}
SHAPES = {*ARMS, "┃", "█", "░"}


def rectangle(x, y, width, height, colour):
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="#{colour}"/>'


def shape(glyph, count, x, y, colour):
    if glyph in "█░":
        return rectangle(x, y + 4, count * WIDTH, HEIGHT - 8, colour)
    if glyph == "┃":
        return rectangle(x + WIDTH // 2 - 1, y, 3, HEIGHT, colour)
    if glyph == "─":
        path = f"M{x} {y + HEIGHT / 2}h{count * WIDTH}"
    else:
        middles = (f"M{x + WIDTH * (i + 0.5)} {y + HEIGHT / 2}" for i in range(count))
        path = "".join(middle + ARM_PATHS[arm] for middle in middles for arm in ARMS[glyph])
    return f'<path d="{path}" stroke="#{colour}"/>'


def lettering(text, x, y, colour, bold):
    """Each word starts at its own cell, so that any font keeps to the grid."""
    spans, column = [], 0
    for word in text.split(" "):
        if word:
            spans.append(f'<tspan x="{x + column * WIDTH}">{escape(word, quote=False)}</tspan>')
        column += len(word) + 1
    weight = ' font-weight="bold"' if bold else ""
    return f'<text y="{y + HEIGHT - 5}" fill="#{colour}"{weight}>{"".join(spans)}</text>'


def runs(cells, key):
    x = MARGIN
    for value, group in itertools.groupby(cells, key):
        text = "".join(cell.data or " " for cell in group)
        yield value, text, x
        x += len(text) * WIDTH


def row_elements(cells, y):
    for colour, text, x in runs(cells, lambda cell: cell.bg):
        if colour not in (BACKGROUND, "default"):
            yield rectangle(x, y, len(text) * WIDTH, HEIGHT, colour)
    for (colour, bold, is_shape), text, x in runs(
        cells, lambda cell: (cell.fg, cell.bold, cell.data in SHAPES and cell.data)
    ):
        if is_shape:
            yield shape(text[0], len(text), x, y, colour)
        elif text.strip():
            yield lettering(text, x, y, colour, bold)


def save(terminal, name):
    terminal.press("Ctrl-L")  # also clears the last message
    screen = terminal.screen
    width, height = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        f' height="{height}" font-family="{FONTS}" font-size="15">',
        f'<rect width="100%" height="100%" rx="8" fill="#{BACKGROUND}"/>',
    ]
    for y in range(screen.lines):
        cells = [screen.buffer[y][x] for x in range(screen.columns)]
        lines.append("".join(row_elements(cells, MARGIN + y * HEIGHT)))
    (HERE / f"{name}.svg").write_text("\n".join([*lines, "</svg>\n"]), encoding="utf-8")
    print(f"{name}.svg")


def capture_a_run(tenon):
    run = ("run", "torch.nn.utils.spectral_norm", "--seed", 1, "--max-calls", 1500)
    with Terminal(tenon, *run, size=SIZE) as terminal:
        terminal.press("a")
        save(terminal, "plan")
        terminal.press("a")
        save(terminal, "review")
        terminal.press("Enter")
        save(terminal, "units")
        terminal.press("0")
        while "YOUR TURN" in terminal.lines[0]:
            terminal.press("a")
        terminal.press("c")
        save(terminal, "coverage")


def capture_findings(tenon):
    shutil.copytree(FIXTURES / "findings", tenon.cwd / "findings")
    with Terminal(tenon, "diff", "browse", "findings", size=SIZE) as terminal:
        terminal.press("j", "j", "j")
        save(terminal, "findings")


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "demo"
        project.mkdir()
        tenon = Tenon(project, folder)
        tenon("config", "set", "ui.theme", "dark")
        capture_a_run(tenon)
        capture_findings(tenon)


if __name__ == "__main__":
    main()
