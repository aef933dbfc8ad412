"""A folder of all that a paper needs."""

from pathlib import Path

from arena.record.outputs import save_all
from arena.reporting import charts, page
from arena.reporting.report import Report
from arena.reporting.saving import as_csv, as_latex


def save(report: Report, folder: Path, force: bool, with_page: bool = False) -> None:
    """Write a report's figures, tables and methods into a folder, numbered as the page's tables are."""
    files = {"methods.txt": f"{report.methods}\n".encode(errors="replace")}
    if with_page:
        files["ranking.html"] = page.render(report).encode(errors="replace")
    for stem, table in zip(report.stems(), report.tables(), strict=True):
        files[f"{stem}.csv"] = as_csv(table).encode("utf-8-sig", "replace")
        files[f"{stem}.tex"] = as_latex(table).encode(errors="replace")
        for number, forms in enumerate(charts.files(table.charts), start=1):
            files |= {f"{stem}-{number}.{form}": content for form, content in forms.items()}
    save_all({folder / name: content for name, content in files.items()}, force)
