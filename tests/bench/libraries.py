"""Checks that all ten libraries really run: every family of operations, and a short campaign."""

import sys
import tempfile

from program import Tenon, strict_json

LIBRARIES = [
    "numpy",
    "scipy",
    "torch",
    "jax",
    "tensorflow",
    "keras",
    "paddle",
    "mindspore",
    "mxnet",
    "chainer",
]
OPERATIONS = "erf|tanh|sum|softmax|concatenate|det|rfft|hann|conv2d|mse_loss|less|rgb_to_hsv"


def check(tenon):
    choice = ["--only", f"^({OPERATIONS})$"]
    fuzz = tenon("diff", "fuzz", *choice, "--cases-per-group", 60, "--jsonl", "out", "--json").json
    groups = tenon("diff", "groups", "--json").jsonl
    problems = [f"{name} is missing: {why}" for name, why in fuzz["missing"].items()]
    for name in LIBRARIES:
        agreed = [
            group["name"]
            for group in groups
            if any(api["library"] == name and api["status"] == "PASS" for api in group["apis"])
        ]
        version = fuzz["libraries"].get(name, {}).get("version", "-")
        print(f"{name:11}{version:9}{' '.join(agreed)}")
        if len(agreed) < 4 and name not in fuzz["missing"]:
            problems.append(f"{name} agrees with the others on {len(agreed)} operations only")
    lines = [strict_json(line) for line in (tenon.cwd / "out").read_text().splitlines()]
    compared = {line["key"][0] for line in lines if line["counts"]["PASS"] > 0}
    problems += [f"no case of {name} passed" for name in set(OPERATIONS.split("|")) - compared]
    print(f"{fuzz['iterations']} cases in {fuzz['groups']} groups; {len(fuzz['bugs'])} bugs")
    return problems


def main():
    with tempfile.TemporaryDirectory() as folder:
        problems = check(Tenon(folder, folder))
    sys.exit("\n".join(problems) if problems else 0)


if __name__ == "__main__":
    main()
