import re
import shlex
import stat
import subprocess

import layers
import pytest
from program import SOURCE


def commands(tenon):
    page = tenon("manual", "--markdown").stdout
    return re.findall(r"^### tenon ([a-z]+(?: [a-z]+(?= |$))?)", page, re.M)


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("confg list", "did you mean `tenon config`?"),
        ("config lst", "did you mean `tenon config list`?"),
        ("trust", "did you mean `tenon config trust`?"),
        ("pkg/mod.py", "did you mean `tenon run pkg/mod.py`?"),
        ("config list --jsn", "did you mean --json?"),
        ("config list --workspace", "--workspace needs a value"),
        ("config list --lib-python torch", "takes NAME=PATH"),
        ("config get", "needs KEY"),
        ("config get run.epochs", "did you mean 'run.epoch'?"),
        ("config", "config trust"),
    ],
)
def test_a_mistake_gets_advice_and_exit_code_2(tenon, words, advice):
    outcome = tenon(*words.split(), expect=2)
    assert advice in outcome.stderr
    assert outcome.stdout == ""


def test_what_was_typed_cannot_steer_the_terminal(tenon):
    assert "\x1b" not in tenon("\x1b[2J", expect=2).stderr


def test_settings_are_stored_and_read_back(tenon, project):
    tenon("config", "set", "run.epoch", "7")
    assert tenon("config", "get", "run.epoch").stdout == "7\n"
    tenon("config", "set", "--project", "run.epoch", "8")
    assert (project / "tenon.yaml").read_text() == "run:\n  epoch: 8\n"
    assert tenon("config", "get", "run.epoch", "--json").json == {
        "key": "run.epoch",
        "value": 8,
        "source": "project",
    }
    tenon("config", "unset", "--project", "run.epoch")
    assert tenon("config", "get", "run.epoch").stdout == "7\n"


def test_a_librarys_interpreter_comes_from_a_flag_or_a_variable(tenon):
    variables = {"XAMT_MXNET_PY": "/a/python", "XAMT_PADDLE_PY": "/b/python"}
    flags = ("--lib-python", "paddle=/c/python", "--lib-python=jax=/d/python")
    listed = tenon("config", "list", "--json", *flags, env=variables).json
    assert {key: row["value"] for key, row in listed.items() if key.startswith("libraries.")} == {
        "libraries.mxnet": "/a/python",
        "libraries.paddle": "/c/python",
        "libraries.jax": "/d/python",
    }


def test_a_key_is_kept_private_and_never_shown(tenon):
    key = "sk-scripted-0123456789"
    shown = [tenon("config", "set", "api.api_key", "-", stdin=key + "\n")]
    file = tenon.home / ".config/tenon/config.yaml"
    assert key in file.read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    shown.append(tenon("config", "set", "--project", "api.api_key", key, expect=2))
    for form in ((), ("--json",)):
        shown += [tenon("config", "list", *form), tenon("config", "get", "api.api_key", *form)]
    assert not [outcome for outcome in shown if key in outcome.stdout + outcome.stderr]


def test_a_failed_write_to_stdout_is_an_error(tenon):
    with open("/dev/full", "w") as full, tenon.start("config", "list", stdout=full) as process:
        assert "cannot write to stdout" in process.communicate()[1]
    assert process.returncode == 3


@pytest.mark.parametrize(("page", "flags"), [("commands", ()), ("settings", ("--settings-page",))])
def test_the_reference_pages_are_current(tenon, page, flags):
    written = (SOURCE / "docs" / f"{page}.md").read_text()
    assert written == tenon("manual", "--markdown", *flags).stdout, "run `make docs`"


@pytest.mark.parametrize("flags", [(), ("--settings-page",)])
def test_the_man_pages_format_without_warnings(tenon, flags):
    page = tenon("manual", *flags).stdout
    done = subprocess.run(
        ["groff", "-man", "-ww", "-z"], input=page, text=True, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_help_and_the_man_page_name_the_same_flags(tenon):
    man = tenon("manual").stdout.replace("\\-", "-")
    in_help = set().union(*(flags_in(tenon(*c.split(), "--help").stdout) for c in commands(tenon)))
    assert in_help == flags_in(man)


def documented_command_lines():
    for page in (SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))):
        blocks = re.findall(r"^```(?:sh|console|yaml)\n(.*?)^```", page.read_text(), re.M | re.S)
        for line in "".join(blocks).replace("\\\n", " ").splitlines():
            if found := re.match(r"(?:.*?(?:\$|run:) )?\s*(?:\S*/)?tenon( .*)", line):
                yield page.name, shlex.split(re.split(r" [|>&;#]", found[1])[0])


def test_every_command_line_in_the_docs_parses(tenon):
    lines = list(documented_command_lines())
    assert len(lines) > 10
    for page, words in lines:
        words.insert(words.index("--") if "--" in words else len(words), "--help")
        outcome = tenon(*words, expect=None)
        assert outcome.code == 0, f"{page}: {words}: {outcome.stderr}"


def bash_completions(script, line):
    driver = 'read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tenon\n'
    driver += 'printf "%s\\n" "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-c", script + driver, "-", line], text=True).split()


def fish_completions(script, line):
    argv = ["fish", "--no-config", "-c", f"{script}\ncomplete -C '{line}'"]
    return [row.split("\t")[0] for row in subprocess.check_output(argv, text=True).splitlines()]


@pytest.mark.parametrize(
    ("shell", "complete"), [("bash", bash_completions), ("fish", fish_completions)]
)
def test_completion_offers_commands_flags_and_values(tenon, shell, complete):
    script = tenon("completion", shell).stdout
    assert complete(script, "tenon conf") == ["config"]
    assert complete(script, "tenon --json config tr") == ["trust"]
    assert complete(script, "tenon config set run.epo") == ["run.epoch"]
    assert complete(script, "tenon config get --proj") == ["--project-root"]
    assert complete(script, "tenon run x.py --generator hy") == ["hybrid"]


def test_zsh_completes_a_line_as_it_is_typed(tenon, tmp_path):
    (tmp_path / "_tenon").write_text(tenon("completion", "zsh").stdout)
    driver = """
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=($1 \\$fpath); autoload compinit; compinit -u -D"
        zpty -w shell 'tenon() { print -r "GOT<$*>$((6 * 7))" }'
        zpty -w shell $'tenon conf\\tse\\t--work\\tw run.epo\\t'
        zpty -r shell output '*GOT<*>42*'
        print -r -- $output
    """
    argv = ["zsh", "-fc", driver, "-", tmp_path]
    shown = subprocess.check_output(argv, env={**tenon.env, "TERM": "xterm"}, text=True, timeout=60)
    assert "GOT<config set --workspace w run.epoch>" in shown


def test_the_include_check_sees_each_kind_of_breach(tmp_path):
    files = {
        "core/flow/run.h": '#include "base/a.h"',
        "core/base/a.h": '#include "flow/run.h"\n#include <sqlite3.h>\nputs("x");',
        "core/cases/model/case.h": '#include "cases/run/pool.h"\nstruct tn_job {',
        "core/cases/run/pool.h": '#include "cases/model/case.h"\nstruct tn_job {',
        "tui/view.c": '#include "flow/run.h"\n#include "base/a.h"',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert layers.violations(tmp_path) == [
        "core/base/a.h:1: flow/run.h is not below base",
        "core/base/a.h:2: sqlite3.h belongs in core/store/",
        "core/base/a.h:3: core/ does not print",
        "tui/view.c:1: flow/run.h is behind the engine",
        "struct tn_job is defined in core/cases/model/case.h and core/cases/run/pool.h",
        "folders include each other: core/cases/model, core/cases/run",
    ]
