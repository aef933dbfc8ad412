"""scripts/arena installs what a command needs, when it needs it. A stand-in for pip keeps the network out."""

import functools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import arena
from arena.agents import axelrod_library
from tests.support import MODEL, ROOT, play, wait_until

# It notes each call, and makes a module for each package. The file `fate` in the clone says how it ends.
PIP = """
import json, os, pathlib, re, sys, time
if sys.argv[-1] == "pip":
    sys.exit()
packages = pathlib.Path(__file__).parents[1]
with open("calls", "a") as calls:
    print(json.dumps({"arguments": sys.argv[1:], "environment": {**os.environ}}), file=calls)
print("Collecting")
for word in sys.argv[1:]:
    if word.startswith(("pyarrow", "axelrod")):
        (packages / (re.match("[a-z]+", word)[0] + ".py")).touch()
fate = pathlib.Path("fate").read_text() if os.path.exists("fate") else ""
if fate == "hang":
    (packages / "half-1.0.dist-info").mkdir()
    time.sleep(60)
if fate == "fail":
    sys.exit("ERROR: No space left on device")
print(fate)
"""
# Stands in for arena/cli.py and for what arena/common/errors.py imports, so that a command starts in no time.
CLI = """
import os, sys
from arena.common.errors import InputError, require_extra
def main():
    print("before")
    os.environ["PIP_FIND_LINKS"] = "from a .env file"
    try:
        for extra in sys.argv[1:]:
            require_extra(extra, "this", {"parquet": "pyarrow", "axelrod": "axelrod"}[extra])
    except InputError as error:
        sys.exit(f"error: {error}")
    print("after")
"""


class Clone:
    def __init__(self):
        self.root = Path("a clone").resolve()
        (self.root / "arena" / "common").mkdir(parents=True)
        (self.root / "scripts").mkdir()
        scripts = [f"scripts/{name}" for name in ("arena", "setup", "installer.py", "launch.py")]
        for name in ("pyproject.toml", "constraints.txt", "arena/common/errors.py", *scripts):
            shutil.copy(ROOT / name, self.root / name)
        (self.root / "arena" / "__init__.py").touch()
        (self.root / "arena" / "cli.py").write_text(CLI)
        venv.create(self.root / ".venv", symlinks=True)
        (self.packages,) = self.root.glob(".venv/lib/*/site-packages")
        (self.packages / "clone.pth").write_text(str(self.root))
        (self.packages / "pydantic.py").write_text("BaseModel = ValidationError = object")
        (self.packages / "pip").mkdir()
        (self.packages / "pip" / "__main__.py").write_text(PIP)
        self.environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def start(self, *extras):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([self.root / "scripts" / "arena", *extras], env=self.environment, **pipes)

    def arena(self, *extras, status=0):
        process = self.start(*extras)
        stdout, stderr = process.communicate()
        assert process.returncode == status, stderr
        return stdout, stderr

    def let_pip(self, fate):
        (self.root / "fate").write_text(fate)

    @property
    def calls(self):
        return [*map(json.loads, (self.root / "calls").read_text().splitlines())]


@pytest.fixture
def clone():
    return Clone()


def test_an_extra_is_installed_once_when_it_is_needed_and_the_command_goes_on(clone):
    Path("pip.py").write_text("raise SystemExit('a file of the working folder was run')")
    stdout, stderr = clone.arena("parquet", "parquet")
    assert stdout == "before\nafter\n"
    assert stderr.index("Installed the core") < stderr.index("Installing the extra 'parquet'")
    core, extra = clone.calls
    assert core["arguments"][-4:] == ["--constraint", "constraints.txt", "--editable", "."]
    asked = " ".join(extra["arguments"])
    assert ["constraints.txt" in asked, "pyarrow" in asked, "torch" in asked] == [True, True, False]
    assert extra["environment"].get("PIP_FIND_LINKS") == os.environ.get("PIP_FIND_LINKS")
    assert clone.arena("parquet") == (stdout, "")

    with (clone.root / "constraints.txt").open("a") as constraints:
        constraints.write("six==1.17.0\n")
    clone.arena("parquet")
    assert len(clone.calls) == 4


def test_a_failed_install_says_why_and_is_retried_although_it_left_the_module(clone):
    clone.arena()
    clone.let_pip("fail")
    stdout, stderr = clone.arena("parquet", status=1)
    assert (stdout, "No space left on device" in stderr) == ("before\n", True)
    assert (clone.packages / "pyarrow.py").exists()
    clone.let_pip("succeed")
    assert "The last attempt failed" in clone.arena("parquet")[1]


def test_an_interrupted_install_is_finished_by_the_command_that_waited_for_it(clone):
    clone.let_pip("hang")
    half = clone.packages / "half-1.0.dist-info"
    first = subprocess.Popen([sys.executable, clone.root / "scripts" / "installer.py"], stderr=subprocess.DEVNULL)
    wait_until(half.exists)
    clone.let_pip("succeed")
    second = clone.start()
    assert second.stderr.readline().startswith("Waiting for another command")
    first.send_signal(signal.SIGTERM)
    assert first.wait() == 130
    stdout, stderr = second.stdout.read(), second.stderr.read()
    assert (second.wait(), stdout, "The last attempt was interrupted" in stderr) == (0, "before\nafter\n", True)
    assert not half.exists()


def test_a_command_stops_if_a_package_that_it_had_loaded_was_replaced(clone):
    clone.let_pip("Successfully uninstalled pydantic-2.0.1")
    assert "replaced pydantic, which was in use" in clone.arena("axelrod", status=1)[1]
    assert clone.arena("axelrod") == ("before\nafter\n", "")


def test_what_the_tests_installed_counts(clone):
    (line,) = (line for line in (ROOT / "scripts" / "test").read_text().splitlines() if line.startswith("install "))
    setup = ["bash", "-c", f"source scripts/setup; {line}"]
    subprocess.run(setup, cwd=clone.root, env=clone.environment, check=True, capture_output=True)
    assert clone.arena("parquet", "axelrod") == ("before\nafter\n", "")


def test_no_module_outside_the_embedded_model_imports_an_extra_as_it_loads():
    extras = {"axelrod", "distributed", "pandas", "peft", "psutil", "pyarrow", "pyspiel", "torch", "transformers"}
    imports = {}
    for folder in ("agents", "arena", "games", "solvers"):
        for path in (ROOT / folder).rglob("*.py"):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            lines = re.findall(r"^(?:import ([\w.]+)|from ([\w.]+) import (.+))", path.read_text("utf-8"), re.MULTILINE)
            names = {plain or source for plain, source, _ in lines}
            names |= {f"{source}.{name}" for _, source, listed in lines for name in re.findall(r"\w+", listed)}
            imports[module.removeprefix("arena.")] = {name.removeprefix("arena.") for name in names}
    needy = {module for module, names in imports.items() if extras & {name.partition(".")[0] for name in names}}
    while more := {module for module, names in imports.items() if names & needy} - needy:
        needy |= more
    embedded = "blending encoder forms loading local_model memory packing prefix_tree sampling sublayers thought"
    training = {f"tasks.train.{name}" for name in ("learner", "loop", "losses")}
    assert needy == {f"agents.llm.{name}" for name in embedded.split()} | training


@pytest.mark.parametrize(
    ("module", "settings"),
    [
        ("torch", {"players": [MODEL, "hf/some/model"]}),
        ("torch", {"players": [MODEL, "hf/some/model"], "task": "audit"}),
        ("axelrod", {"conditions": [{"opponents": ["random"]}, {"opponents": ["axelrod/GTFT"]}]}),
        ("pyspiel", {"conditions": [{"game": "chicken"}, {"game": "openspiel/tic_tac_toe"}]}),
        ("distributed", {"workers": 2}),
    ],
)
def test_a_plain_install_refuses_before_it_pays_or_writes(provider, monkeypatch, module, settings):
    monkeypatch.setattr("arena.common.errors.find_spec", lambda name: None if name == module else name)
    for name in ("library", "strategies"):
        monkeypatch.setattr(axelrod_library, name, functools.cache(getattr(axelrod_library, name).__wrapped__))
    with pytest.raises(arena.InputError, match="needs the extra"):
        play(**{"players": [MODEL, "nash"], **settings}, llm={"api_base": provider.url})
    assert (provider.requests, [*Path().iterdir()]) == ([], [])
