"""Imports run one way, and the package works where it is installed."""

import ast
import json
import shutil
import site
import subprocess
import sys
import venv
from collections import Counter
from pathlib import Path

import pytest

from arena.games.registry import registered_games
from arena.record.stored_formats import FILE_GAMES
from tests.support import MODEL, ROOT, only_thorough


def test_imports_run_one_way():
    """The contracts are in pyproject.toml. Import Linter doesn't follow `__path__`, so it gets a wheel's layout."""
    shutil.copytree(ROOT / "arena", "arena")
    for folder in ("agents", "conf", "games", "solvers"):
        shutil.copytree(ROOT / folder, f"arena/{folder}")
    linter = [Path(sys.executable).with_name("lint-imports"), "--no-cache", ROOT / "pyproject.toml"]
    done = subprocess.run(linter, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def sources(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8")) for path in paths}


def test_only_families_and_tasks_name_a_family():
    families = {path.name for top in ("games", "arena/families") for path in (ROOT / top).glob("[a-z]*/")}
    ids = {*registered_games(), *FILE_GAMES}
    allowed = ("arena/families/", "arena/tasks/", "arena/record/stored_formats.py", "arena/__init__.py")
    named = [
        (path, node.lineno)
        for path, tree in sources("arena").items()
        if not path.startswith(allowed)
        for node in ast.walk(tree)
        if (isinstance(node, ast.ImportFrom) and families & {*node.module.split(".")})
        or (isinstance(node, ast.Constant) and node.value in ids - {"trust"})  # That is also the name of an option.
    ]
    assert named == []


def test_no_two_classes_share_a_name():
    trees = sources("arena", "agents", "games", "solvers").values()
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    modules = modules_after_command("--help")
    assert "click" in modules
    assert not modules & {"numpy", "pydantic", "hydra", "rich"}


SLOW_PACKAGES = {
    "litellm",
    "torch",
    "transformers",
    "numba",
    "pandas",
    "networkx",
    "nashpy",
    "hydra",
    "httpx",
    "numpy.f2py.f2py2e",
}


def modules_after_command(*arguments):
    return modules_after(f"import arena.cli; sys.argv[1:] = {[*arguments]}; arena.cli.main()")


def test_a_short_scripted_run_imports_only_what_it_uses():
    modules = modules_after_command("run", "players=[tit_for_tat,defector]")
    assert {"arena.tasks.play.summary", "matplotlib.figure"} <= modules
    assert not modules & SLOW_PACKAGES
    assert not modules & {
        f"scipy.{name}" for name in ("optimize", "sparse", "linalg", "stats", "interpolate", "spatial")
    }
    assert {name.split(".")[2] for name in modules if name.startswith("arena.tasks.")} == {"play"}


def test_a_ranking_of_votes_imports_only_what_it_uses():
    Path("votes.csv").write_text("winner,loser\na,b\nb,c\nc,a\n")
    assert not modules_after_command("rank", "votes.csv") & {*SLOW_PACKAGES, "matplotlib"}


@pytest.mark.parametrize("form", ["wheel", *only_thorough("git")])
def test_it_runs_installed_outside_the_checkout(form, provider):
    def call(*arguments, **options):
        return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True, **options).stdout

    source = Path("source").resolve()
    for folder in ("agents", "arena", "conf", "games", "solvers"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    if form == "git":
        git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
            call(*git, *arguments)
        package = f"git+{source.as_uri()}"
    else:
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source)  # By way of the sdist.
        (package,) = Path("dist").glob("*.whl")
    # The new environment borrows the dependencies of this one, but not its link to the checkout.
    venv.create("env")
    (packages,) = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    call("env/bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed", package)
    shutil.rmtree(source)
    assert [path.name for path in packages.iterdir() if not path.suffix and path.is_dir()] == ["arena"]
    assert str(packages) in call("env/bin/python", "-c", "import arena.games; print(arena.games.__file__)")

    arguments = ["game=battle_of_sexes", f"players=[{MODEL},tit_for_tat]", "matches=1", f"llm.api_base={provider.url}"]
    summary = json.loads(call("env/bin/arena", "run", *arguments, "--json"))
    assert summary["calls"]["made"] == 20
    assert "<svg" in Path(summary["report"]).read_text(encoding="utf-8")
