"""Splits docstrings into their entries. It runs in tenon's own environment for that."""

from __future__ import annotations

import contextlib
import re

import docstring_parser

from .. import Emit, Message

# The parser knows one spelling of each heading.
HEADINGS = re.compile(
    r"^([ \t]*)(Keyword Arg(?:ument)?s|Kwargs|Other Param(?:eter)?s|Inputs?|Call arg(?:ument)?s):$",
    re.MULTILINE | re.IGNORECASE,
)


def _entries(doc: str) -> Message:
    found: Message = {}
    if re.match(r"\w+:\n\w.*:", doc):  # after a heading on the first line, cleaning took the indent
        doc = doc.replace("\n", "\n    ")
    doc = HEADINGS.sub(r"\1Args:", doc)
    # One malformed section makes a style refuse the whole text, so each paragraph is tried too.
    paragraphs = re.split(r"\n\s*\n(?=\w[\w ]*:\n)", doc)
    for text in [doc, *(paragraphs if len(paragraphs) > 1 else ())]:
        with contextlib.suppress(Exception):
            for entry in docstring_parser.parse("\n" + text).params:
                kind = entry.type_name or ""
                for name in re.findall(r"\w+", entry.arg_name.partition("(")[0]):
                    found.setdefault(name, [kind, " ".join((entry.description or "").split())])
    return found


def parse(request: Message, emit: Emit) -> Message:
    """For each docstring, {parameter: [its type, its description]}."""
    return {doc: _entries(doc) for doc in request["docs"]}
