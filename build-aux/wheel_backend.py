"""Lets pip and uv build tenon (PEP 517): Autotools compiles it, and auditwheel adds its libraries.

The setting `build-dir` names a folder that is configured already.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"AC_INIT\(\[tenon\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[0]
NAME = f"tenon-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.2
Name: tenon
Version: {VERSION}
Summary: A terminal workbench that tests numerical Python code
Requires-Python: >=3.9
Description-Content-Type: text/markdown

{(SOURCE / "README.md").read_text(encoding="utf-8")}"""
NEEDS = "Building tenon takes a C compiler and the libraries that docs/install.md lists."


def _run(*argv: object, cwd: Path) -> None:
    if not shutil.which(str(argv[0])) or subprocess.run(list(map(str, argv)), cwd=cwd).returncode:
        sys.exit(f"{' '.join(map(str, argv))} failed. {NEEDS}")


def _configured(work: Path, settings: dict[str, str] | None) -> Path:
    if settings and "build-dir" in settings:
        return Path(settings["build-dir"])
    if (SOURCE / "config.status").exists():  # Automake then refuses any other folder
        return SOURCE
    if not (SOURCE / "configure").exists():
        _run("autoreconf", "-i", cwd=SOURCE)
    build = work / "build"
    build.mkdir()
    _run("sh", SOURCE / "configure", "-q", "--disable-maintainer-mode", cwd=build)
    return build


def _lay_out(installed: Path, tree: Path) -> None:
    package, data, info = (tree / name for name in ("tenon", f"{NAME}.data", f"{NAME}.dist-info"))
    for folder in (package, info):
        folder.mkdir(parents=True)
    shutil.copy(installed / "bin/tenon", package)
    shutil.copy(SOURCE / "build-aux/wheel_launcher.py", package / "__main__.py")
    (package / "__init__.py").touch()
    shutil.copytree(installed / "share", data / "data/share")
    shutil.copy(SOURCE / "LICENSE", info)
    (info / "METADATA").write_text(METADATA, encoding="utf-8")
    (info / "entry_points.txt").write_text("[console_scripts]\ntenon = tenon.__main__:main\n")
    tag = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        install = ("make", "-s", jobs, "install-strip", f"prefix={work}/installed")
        _run(*install, cwd=_configured(work, config_settings))
        _lay_out(work / "installed", work / "tree")
        _run(sys.executable, "-m", "wheel", "pack", "tree", cwd=work)
        _run(sys.executable, "-m", "auditwheel", "repair", *work.glob("*.whl"), cwd=work)
        (wheel,) = work.glob("wheelhouse/*.whl")
        shutil.copy(wheel, wheel_directory)
        return wheel.name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        _run(
            "make",
            "-s",
            "distdir",
            f"distdir={work / NAME}",
            cwd=_configured(work, config_settings),
        )
        (work / NAME / "PKG-INFO").write_text(METADATA, encoding="utf-8")
        return Path(shutil.make_archive(f"{sdist_directory}/{NAME}", "gztar", work, NAME)).name
