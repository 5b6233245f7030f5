"""Whether `tenon diff fuzz` finds six wrong results of PyTorch that no plain call in float32 shows.

The rows only choose which groups run and score the outcome: tenon never sees their inputs.
"""

import argparse
import re
import tempfile
import time
from dataclasses import dataclass

from contained import environment_python, run_contained
from program import Tenon

SETUP = """
import torch
import torch.nn.functional as F
from torch import tensor
from torch.func import jvp

def factor(t):
    return torch.stack([t, 0 * t, 1 + 0 * t, 3 + 0 * t]).reshape(2, 2)

def normed(t):
    column = torch.stack([t, 1 + 0 * t, 3 + 0 * t])[:, None]
    return F.batch_norm(column, None, None, training=True)[0, 0]

def third(f, t):
    t.requires_grad_()
    y = f(t)
    for _ in range(3):
        (y,) = torch.autograd.grad(y, t, create_graph=True)
    return y

torch.manual_seed(0)
two, a = tensor(2.0).double(), torch.rand(50, 50)
layer = torch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True).eval()
x, mask = torch.rand(1, 3, 4), torch.rand(3, 3)
"""


@dataclass
class Row:
    api: str
    got: str
    right: str
    mode: str
    cause: str
    dtype: str = ""  # that the finding or one of its examples must have


ROWS = [
    Row(
        "torch.cholesky_inverse",
        "jvp(lambda t: torch.cholesky_inverse(factor(t)).sum(), (two,), (two / 2,))[1]",
        "-2 / 9",
        "jvp",
        "jvp",
    ),
    Row("torch.mm", "torch.mm(b := a.clone(), b, out=b).sum()", "(a @ a).sum()", "out", "aliased"),
    Row(
        "torch.floor_divide",
        "torch.floor_divide(tensor([560, 560]).bfloat16(), tensor([3, 3]).bfloat16())[0]",
        "186",
        "eager",
        "value",
        "bfloat16",
    ),
    Row(
        "torch.nn.functional.layer_norm",
        "F.layer_norm(tensor([1e30, -1e30]), [2])[0]",
        "1",
        "eager",
        "value|nan",
    ),
    Row(
        "torch.nn.TransformerEncoderLayer",
        "torch.no_grad()(layer)(x, mask)[0, 0, 0]",
        "layer(x, mask)[0, 0, 0]",
        "module",
        "no-grad",
    ),
    Row("torch.nn.functional.batch_norm", "third(normed, two)", "-0.8165", "grad3", "third-slope"),
]


def which_are_live(folder):
    checks = (f"print(not abs(float({row.got}) / float({row.right}) - 1) < 1e-3)" for row in ROWS)
    python = environment_python("torch")
    done = run_contained([python, "-c", SETUP + "\n".join(checks)], python=python, cwd=folder)
    if done.returncode:
        raise SystemExit(done.stderr)
    return [word == "True" for word in done.stdout.split()]


def example_of(tenon, row, defects):
    for defect in defects:
        if (defect["api"], defect["mode"]) != (row.api, row.mode):
            continue
        whole = tenon("diff", "show", defect["id"], "--json").json
        for example in (whole, *whole["examples"]):
            if re.fullmatch(row.cause, defect["cause"]) and row.dtype in ("", example["dtype"]):
                return "{input:.70} in {dtype} gives {got}, not {expected}".format(**example)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="for each group")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tenon = Tenon(folder, folder)
        rows = [row for row, live in zip(ROWS, which_are_live(folder)) if live]
        only = "|".join(f"^{re.escape(row.api)}$" for row in rows)
        flags = ("--seconds-per-group", options.seconds, "--seed", options.seed, "--json")
        started = time.monotonic()
        summary = tenon("diff", "fuzz", "--libs", "torch", "--only", only, *flags, timeout=None)
        print(f"{summary.json['groups']} groups in {time.monotonic() - started:.0f} s")
        defects = tenon("diff", "list", "--json", "--verdict", "defect").jsonl
        examples = [example_of(tenon, row, defects) for row in rows]
    for row, example in zip(rows, examples):
        print(f"{'found' if example else 'MISSED':7}{row.api:34}{row.mode:8}{example or ''}")
    print(f"recall: {sum(map(bool, examples))} of {len(rows)} live rows ({len(ROWS)} listed)")


if __name__ == "__main__":
    main()
