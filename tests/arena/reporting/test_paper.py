"""The files that `--to` saves for a paper."""

import csv
import subprocess
from pathlib import Path

import pytest

import arena
from arena.reporting.latex import as_document, as_latex
from arena.reporting.tables import Table
from tests import gallery
from tests.support import MODEL, command, program

FEW = {
    "all", "summary.tex", "methods.txt", "main-figure.pdf", "main-figure.svg", "main-table.csv", "main-table.tex",
}  # fmt: skip


def compiled(path):
    """LaTeX's log, from a run without errors."""
    arguments = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    done = subprocess.run(arguments, cwd=path.parent, capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.latex
def test_a_few_files_lead_and_they_compile(hosted):
    name = r"=1+1 \input{x} & 5% é"
    run = hosted(players=[{"name": name, "model": MODEL}, "defector"])
    assert "Saved: paper/files" in command("report", run["run"], "--to", "paper/files").stdout
    files = Path("paper/files")
    assert {file.name for file in files.iterdir()} == FEW
    with (files / "all/01-payoffs.csv").open(encoding="utf-8-sig") as file:
        saved = {row["Player"]: row for row in csv.DictReader(file)}
    exact = run["results"][0]["players"][name]["payoff"]
    assert float(saved[f"'{name}"]["Payoff a match, high"]) == pytest.approx(exact["high"], rel=0.01)
    assert r"=1+1 \textbackslash{}input\{x\} \& 5\% é &" in (files / "all/01-payoffs.tex").read_text(encoding="utf-8")
    assert (files / "all/01-payoffs-1.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (files / "all/01-payoffs-1.svg").read_text(encoding="utf-8")
    assert "can't write" in command("report", run["run"], "--to", files / "methods.txt", status=2).stderr
    assert "main-figure.pdf" in compiled(files / "summary.tex").replace("\n", "")


@pytest.mark.latex
@pytest.mark.xdist_group("gallery")
def test_every_answer_and_table_compiles_and_fits_its_page():
    extremes = Table("Long", ["Row", "Text"], [[f"[{row}]", "Some words. " * 400] for row in range(30)])
    body = [as_latex(extremes)]
    for kind in gallery.RUNS:
        report = gallery.shown(kind).report
        opening, _, rest = as_document(report, None, None).partition(r"\begin{document}")
        body.append(rest.removesuffix("\\end{document}\n"))
        body += [as_latex(table) + r"\clearpage" for table in (report.main_table, *report.tables())]
    Path("all.tex").write_text("\n".join([opening, r"\begin{document}", *body, r"\end{document}"]), encoding="utf-8")
    assert "Float too large" not in compiled(Path("all.tex"))


def test_the_methods_name_each_model_with_its_settings_and_the_games(provider):
    players = [{"name": f"m{number}", "model": f"openai/fake-{number}"} for number in range(14)]
    players[13] |= {"temperature": 0.25, "system": "Be firm.", "extra": {"top_p": 0.5}, "max_tokens": 777}
    run = arena.run(
        players=players, opponents=["nash"], seating="fixed", game={"id": "stag_hunt", "rounds": 1},
        matches=1, seed=7, llm={"api_base": provider.url}, progress=False,
    )  # fmt: skip
    arena.rank(run["run"], to="paper")
    methods = Path("paper/methods.txt").read_text(encoding="utf-8")
    for number in range(14):
        assert f"m{number} (openai/fake-{number}, version fake-2026-01-01 by its provider) ran at" in methods
    last = methods[methods.index("m13 (") :].partition(". m")[0]
    assert all(fact in last for fact in ("temperature 0.25", "system=Be firm.", '"top_p": 0.5', "max_tokens=777"))
    assert all(fact in methods for fact in ("stag_hunt (", "rounds=1", "1 deal under seed 7", "was void"))
    assert "an address of our choosing" in methods
    assert provider.url not in methods
