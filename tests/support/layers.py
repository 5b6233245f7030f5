"""Checks that includes point one way (docs/architecture.md), and that no struct tag or function
has two meanings."""

import graphlib
import posixpath
import re
from collections import defaultdict

# A layer may include itself and those on later rows.
ROWS = (
    ("engine",),
    ("flow", "differential", "compare"),
    ("check",),
    ("write",),
    ("cases", "suite", "findings"),
    ("target", "oracle", "llm"),
    ("exec", "store"),
    ("config",),
    ("base",),
)
RANK = {layer: rank for rank, row in enumerate(ROWS) for layer in row}

# The front ends reach the rest of core through the engine. These headers touch no process,
# database or network.
FRONT_END_MAY_INCLUDE = ("base/", "config/", "engine/client.h", "suite/text/textdiff.h")

LIBRARY_HOMES = {
    "curl/": "core/llm/",
    "sqlite3.h": "core/store/",
    "curses.h": "tui/",
    "ncurses": "tui/",
    "term.h": "tui/",
    "yaml.h": "core/base/",
}
PRINTING = re.compile(r"\b(printf|puts|putchar|perror)\s*\(|\bstd(out|err)\s*[,)]")
MAY_PRINT = ("core/base/mem.c",)  # the last words of an abort


def objection(source, path, bracket, header):
    if bracket == "<":
        homes = [home for prefix, home in LIBRARY_HOMES.items() if header.startswith(prefix)]
        return f"belongs in {homes[0]}" if homes and not path.startswith(homes[0]) else None
    in_core = (source / "core" / header).exists()
    if path.startswith("tui/"):
        allowed = not in_core or header.startswith(FRONT_END_MAY_INCLUDE)
        return None if allowed else "is behind the engine"
    if not in_core:
        return "is not a header of core/"
    own, other = path.split("/")[1], header.split("/")[0]
    return None if own == other or RANK[other] > RANK[own] else f"is not below {own}"


def circles(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return [f"folders include each other: {', '.join(sorted(set(error.args[1])))}"]
    return []


def violations(source):
    found, uses, tags = [], defaultdict(set), defaultdict(set)
    for file in sorted([*source.glob("core/**/*.[ch]"), *source.glob("tui/**/*.[ch]")]):
        path = file.relative_to(source).as_posix()
        for number, line in enumerate(file.read_text().splitlines(), 1):
            include = re.match(r'#include ([<"])(.+)[>"]', line)
            if include and (why := objection(source, path, *include.groups())):
                found.append(f"{path}:{number}: {include[2]} {why}")
            elif include and include[1] == '"' and path.startswith("core/"):
                own = posixpath.dirname(path)
                uses[own] |= {posixpath.dirname(f"core/{include[2]}")} - {own}
            if tag := re.match(r"struct (\w+) \{", line):
                tags[f"struct {tag[1]}"].add(path)
            # The linker takes the first that it finds in an archive, and says nothing.
            function = re.match(r"(?!static|typedef)[a-z][\w *]*\b(tn_\w+)\([^;]*$", line)
            if function and file.suffix == ".c":
                tags[function[1]].add(path)
            code = re.sub(r'"(\\.|[^"\\])*"|/\*.*|^\s*\*.*', "", line)
            if path.startswith("core/") and path not in MAY_PRINT and PRINTING.search(code):
                found.append(f"{path}:{number}: core/ does not print")
    for tag, paths in tags.items():
        if len(paths) > 1:
            found.append(f"{tag} is defined in {' and '.join(sorted(paths))}")
    return found + circles(uses)
