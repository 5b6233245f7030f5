import os
import shutil
import ssl
import subprocess
import sys
import tarfile

import pytest
from program import BINARY, FIXTURES, SOURCE, Tenon
from scripted_server import ScriptedServer

JOBS = f"-j{len(os.sched_getaffinity(0))}"
INSTALLED = (
    "bin/tenon",
    "share/bash-completion/completions/tenon",
    "share/zsh/vendor-completions/_tenon",
    "share/fish/vendor_completions.d/tenon.fish",
    "share/doc/tenon/docs/commands.md",
)


def run(*argv, cwd):
    done = subprocess.run([str(word) for word in argv], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout + done.stderr


def unpacked_archive(folder):
    # A build folder of its own, since `make dist` writes where it runs.
    staging = folder / "staging"
    staging.mkdir()
    run(SOURCE / "configure", "-q", cwd=staging)
    run("make", "-s", "dist", cwd=staging)
    assert not list(staging.rglob("*.o"))
    (archive,) = staging.glob("tenon-*.tar.gz")
    with tarfile.open(archive) as tar:
        assert not [name for name in tar.getnames() if "__pycache__" in name or "/.tenon" in name]
    run("tar", "xf", archive, cwd=folder)
    return folder / archive.name.removesuffix(".tar.gz")


def install(source, prefix):
    assert "core" not in run("./configure", "-q", f"--prefix={prefix}", "CFLAGS=-O0", cwd=source)
    run("make", "-s", JOBS, "install", cwd=source)


def assert_is_whole(prefix, tenon):
    assert [name for name in INSTALLED if not (prefix / name).is_file()] == []
    assert len(list(prefix.glob("share/man/man?/tenon.*"))) == 2
    installed = Tenon(tenon.cwd, tenon.home, binary=prefix / "bin/tenon")
    assert installed("doctor", "--json").json["ok"]
    return installed


def assert_does_both_jobs(prefix, tenon):
    installed = assert_is_whole(prefix, tenon)
    shutil.copy(FIXTURES / "calculator/calculator.py", tenon.cwd)
    suite = installed("run", "calculator.py", "--max-calls", 200, "--json").json
    assert suite["status"] == "passed" and suite["passed"] > 0
    only = ("--libs", "numpy,scipy", "--only", "^expm1")
    installed("diff", "fuzz", *only, "--cases-per-group", 5)
    assert any(len(group["apis"]) > 1 for group in installed("diff", "groups", "--json").jsonl)


def pip_install(what, venv):
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=venv.parent)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    run(*pip, "install", "-q", what, cwd=venv.parent)


def test_the_archive_installs_and_packs_and_works_without_its_sources(tenon, tmp_path):
    source = unpacked_archive(tmp_path)
    install(source, tmp_path / "prefix")
    run("make", "-s", "deb", cwd=source)
    (package,) = source.glob("tenon_*.deb")
    assert "libsqlite3" in run("dpkg-deb", "--field", package, "Depends", cwd=source)
    run("dpkg-deb", "--extract", package, tmp_path / "root", cwd=source)
    run("make", "-s", "wheel", cwd=source)
    pip_install(*source.glob("tenon-*-manylinux*.whl"), tmp_path / "venv")
    shutil.rmtree(source)

    for prefix in (tmp_path / "prefix", tmp_path / "root/usr"):
        assert_is_whole(prefix, tenon)
    (native,) = tmp_path.glob("venv/lib/*/site-packages/tenon/tenon")
    linked = run("ldd", native, cwd=tmp_path).splitlines()
    for name in ("curl", "cjson", "yaml", "sqlite3", "ncursesw"):
        assert ["tenon.libs" in line for line in linked if f"lib{name}-" in line] == [True]
    assert_does_both_jobs(tmp_path / "venv", tenon)


def test_certificates_are_found_where_another_system_keeps_them(tenon, tmp_path):
    new = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext"
    run("openssl", *new.split(), "subjectAltName=IP:127.0.0.1", cwd=tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    server = ScriptedServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    tenon.env.update(server.env, TENON_BASE_URL=server.url.replace("http:", "https:"))
    tenon.under = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc/ssl"]
    with server:
        tenon("doctor", expect=3)
        assert not server.requests
        tenon.under += ["--ro-bind", tmp_path / "cert.pem", "/etc/ssl/cert.pem"]
        tenon("doctor", expect=None)
        assert server.requests


@pytest.mark.stress
def test_a_clone_installs_and_works_without_its_sources(tenon, tmp_path):
    run("git", "clone", "-q", SOURCE.as_uri(), "clone", cwd=tmp_path)
    run("autoreconf", "-i", cwd=tmp_path / "clone")
    install(tmp_path / "clone", tmp_path / "prefix")
    shutil.rmtree(tmp_path / "clone")
    assert_does_both_jobs(tmp_path / "prefix", tenon)


@pytest.mark.parametrize("kind", ["git", pytest.param("archive", marks=pytest.mark.stress)])
def test_pip_builds_it_from_source(tenon, tmp_path, kind, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")
    if kind == "archive":
        unpacked_archive(tmp_path)
    source = next(tmp_path.glob("staging/tenon-*.tar.gz"), f"git+{SOURCE.as_uri()}")
    pip_install(source, tmp_path / "venv")
    assert_does_both_jobs(tmp_path / "venv", tenon)


@pytest.mark.stress
def test_distcheck_passes():
    flags = "DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0"
    assert "ready for distribution" in run("make", JOBS, "distcheck", flags, cwd=BINARY.parent)
