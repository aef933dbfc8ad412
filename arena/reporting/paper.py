"""A folder for a paper: the few files of the answer, and under `all` every figure and table."""

from pathlib import Path

from arena.record.outputs import save_all
from arena.reporting import charts, page
from arena.reporting.latex import as_document, as_latex
from arena.reporting.report import Report
from arena.reporting.saving import as_csv
from arena.reporting.tables import Table

_FIGURE, _TABLE = "main-figure", "main-table"


def save(report: Report, folder: Path, force: bool, with_page: bool = False) -> None:
    """Write a report's files into a folder. Those under `all` are numbered as the page's tables are."""
    files = {"methods.txt": f"{report.methods}\n".encode(errors="replace")}
    if with_page:
        files["ranking.html"] = page.render(report).encode(errors="replace")
    if main := report.main_table:
        files |= _table_files(_TABLE, main)
        for forms in charts.files(main.charts[:1])[:1]:
            files |= {f"{_FIGURE}.{form}": content for form, content in forms.items()}
    figure = _FIGURE if f"{_FIGURE}.pdf" in files else None
    files["summary.tex"] = as_document(report, figure, _TABLE if main else None).encode(errors="replace")
    for stem, table in zip(report.stems(), report.tables(), strict=True):
        files |= _table_files(f"all/{stem}", table)
        for number, forms in enumerate(charts.files(table.charts), start=1):
            files |= {f"all/{stem}-{number}.{form}": content for form, content in forms.items()}
    save_all({folder / name: content for name, content in files.items()}, force)


def _table_files(stem: str, table: Table) -> dict[str, bytes]:
    return {
        f"{stem}.csv": as_csv(table).encode("utf-8-sig", "replace"),
        f"{stem}.tex": as_latex(table).encode(errors="replace"),
    }
