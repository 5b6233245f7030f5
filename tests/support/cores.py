"""Runs benchmark jobs side by side without letting one take another's core."""

import os
import queue
from concurrent.futures import ThreadPoolExecutor


def map_on_one_core_each(function, items, jobs):
    """The results in order. What a call starts inherits its core."""
    cores = queue.SimpleQueue()
    for core in sorted(os.sched_getaffinity(0)):
        cores.put(core)

    def pinned(item):
        core = cores.get()
        os.sched_setaffinity(0, {core})
        try:
            return function(item)
        finally:
            cores.put(core)

    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(pinned, items))
