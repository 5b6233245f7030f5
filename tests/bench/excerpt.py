"""How much of a failing torch run's log is sent to the model, and whether the assertion is in it.

Each scripted reply of fixtures/model/failing_torch.txt goes through a real run. The raw log is
what plain `pytest` prints for the same tests.
"""

import ast
import re
import sys
import tempfile
from pathlib import Path

from contained import environment_python, run_contained
from program import FIXTURES, Tenon
from scripted_server import ScriptedServer, load

TARGET_SHARE = 0.1


def raw_log(folder, module, name, code, python):
    text = f"import pytest\nfrom {module} import {name}\n{code}"
    (folder / "test_raw.py").write_text(text)
    pytest = [python, "-m", "pytest", "-p", "no:cacheprovider", "test_raw.py"]
    return text, run_contained(pytest, python=python, cwd=folder).stdout


def failing_statements(text, log):
    """For each failure in the log, the statement of the test file at which it happened."""
    for section in re.split(r"\n_+ test_\w+ _+\n", log.split("warnings summary")[0])[1:]:
        line = int(re.findall(r"^test_raw.py:(\d+):", section, flags=re.M)[-1])
        if "During handling" not in section:
            line = int(re.findall(r"^test_raw.py:(\d+):", section, flags=re.M)[0])
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
        node = [node for node in nodes if node.lineno <= line <= node.end_lineno][-1]
        source = ast.get_source_segment(text, node)
        yield source.splitlines()[0] if isinstance(node, ast.With) else source


def sent_log(folder, target, reply, python):
    with ScriptedServer([reply]) as server:
        flags = ["--generator", "llm", "--epoch", 1, "--python", python, "--out", "-"]
        Tenon(folder, folder / "home")("run", target, *flags, env=server.env, expect=1)
    return server.asked("analyze")[0].text.split("\n\n", 1)[1].split("\n\nThe tests:")[0]


def squeezed(text):
    return "".join(text.split())


def main():
    python = environment_python("torch")
    rows = []
    print(f"{'target':46} {'raw':>6} {'sent':>5} {'share':>6}  assertions")
    for reply in load(FIXTURES / "model" / "failing_torch.txt"):
        with tempfile.TemporaryDirectory() as scratch:
            sent = sent_log(Path(scratch), reply.when, reply, python)
            text, raw = raw_log(Path(scratch), *reply.when.rsplit(".", 1), reply.text, python)
        kept = [squeezed(each) in squeezed(sent) for each in failing_statements(text, raw)]
        rows.append((reply.when, len(raw.encode()), len(sent.encode()), sum(kept), len(kept)))
        show(*rows[-1])
    total = [sum(row[column] for row in rows) for column in range(1, 5)]
    show("all", *total)
    return total[1] > TARGET_SHARE * total[0] or total[2] < total[3]


def show(name, raw, sent, kept, failures):
    print(f"{name:46} {raw:6} {sent:5} {sent / raw:6.1%}  {kept}/{failures}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
