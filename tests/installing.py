"""Installs Sage in the ways that its users do, and runs it as a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.conf import settings

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation"]  # the dependencies are those of the tests


@cache
def install(source):
    """From a `wheel`, a `git` URL or a fresh `clone`. The last two hold what is committed."""
    folder = settings.SAGE_HOME / source
    if source == "clone":
        subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
        return folder
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *ALONE, "-w", folder.parent, ROOT], check=True)
        [package] = folder.parent.glob("*.whl")
    subprocess.run([*PIP, "install", *ALONE, "--target", folder, package], check=True)
    return folder


@contextmanager
def running(source, folder, **variables):
    """`sage up`, or in a clone `make run`, started in this folder and keeping its data there."""
    installed = install(source)
    environment = os.environ | {"SAGE_HOME": str(folder / "home")} | variables
    del environment["DJANGO_SETTINGS_MODULE"]
    if source == "clone":
        command = ["make", "-C", installed, "run", "PORT=0"]
    else:
        command = [installed / "bin" / "sage", "up", "--port=0"]
        environment["PYTHONPATH"] = str(installed)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, **output) as process:
        try:
            yield process
        finally:
            process.terminate()


def greeting(process):
    """The addresses that it prints once it serves."""
    lines = []
    while "Ctrl-C" not in (line := process.stdout.readline()):
        assert line, "".join(lines)
        lines.append(line)
    return re.findall(r"http://127\S+", "".join(lines))
