"""Runs a finding's code as its script would, in a process that has run nothing else."""

from __future__ import annotations

import warnings

from .. import Emit, Message


def run(request: Message, emit: Emit) -> Message:
    warnings.simplefilter("ignore")
    try:
        code = compile(request["code"], "<finding>", "exec", dont_inherit=True)
        exec(code, {"__name__": "tenon_case", "__file__": request["file"]})
    except Exception as error:
        return {"raised": type(error).__name__}
    return {}
