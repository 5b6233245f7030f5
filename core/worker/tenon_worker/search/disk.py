"""Tells the values that the disk and the installation decide.

Running a case again cannot show these, since every run is on this machine: the size and order of a
folder, where programs lie, uninitialised memory, and the names that the worker gives to the code
of a case.
"""

from __future__ import annotations

import copy
import os
import re
import sys
from typing import Any

# Of an absolute path: alone, in a list with colons, or after a compiler's flag such as -I.
_TOP_FOLDER = re.compile(r"(?<![\w./~])(?:-[A-Za-z]+)?(/\w+)/")
_WORKER_NAMES = ("<case>", "<recipe", "test_generated", "tenon_worker")


class Disk:
    """As it is after a case, whose files are still there."""

    def __init__(self, case_text: str, working_folder: str) -> None:
        self._case_text = case_text
        self.decides_floats = bool(re.search(r"\b(empty|empty_like|new_empty)\(", case_text))
        self._entries: set[str] = set()
        self._smallest_folder = float("inf")
        names_working_folder = re.search(r"""["']\./?["']""", case_text)
        if names_working_folder or os.path.isdir(working_folder) and os.listdir(working_folder):
            found = list(os.walk(working_folder))
            self._entries = {name for _, folders, files in found for name in folders + files}
            folders = found[0 if names_working_folder else 1 :]
            sizes = [os.path.getsize(path) for path, *_ in folders]
            self._smallest_folder = min(filter(None, sizes), default=float("inf"))
        places = (working_folder, sys.prefix, os.path.expanduser("~") + "/")
        self._places = [place for place in places if len(place) > 2] + list(_WORKER_NAMES)

    def decides(self, value: Any, text: str) -> bool:
        """`text` is the value as a literal."""
        if type(value) is int:  # a sum of sizes is no smaller than one of them
            return value >= self._smallest_folder
        tops = [top for top in _TOP_FOLDER.findall(text) if top not in self._case_text]
        return any(place in text for place in self._places) or any(map(os.path.isdir, tops))

    def is_listing(self, items: Any) -> bool:
        """Whether a list or tuple names several entries of the folder, and nothing else."""
        return len(items) > 1 and all(
            isinstance(item, (str, bytes, os.PathLike))
            and os.path.basename(os.fsdecode(item).rstrip("/")) in self._entries
            for item in items
        )

    def without_listings(self) -> Disk:
        """For a listing that has been sorted."""
        other = copy.copy(self)
        other._entries = set()
        return other
