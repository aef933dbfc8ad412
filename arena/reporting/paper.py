"""A folder of all that a paper needs."""

from pathlib import Path

from arena.record.outputs import save_all
from arena.reporting import charts, page
from arena.reporting.report import Report
from arena.reporting.saving import as_csv, as_latex


def save(contents: Report, folder: Path, force: bool, with_page: bool = False) -> None:
    """Files are numbered as the page's tables are."""
    files = {"methods.txt": f"{contents.methods}\n".encode(errors="replace")}
    files |= {"ranking.html": page.render(contents).encode(errors="replace")} if with_page else {}
    for stem, (table, data) in zip(contents.stems(), contents.blocks(), strict=True):
        files[f"{stem}.csv"] = as_csv(table).encode("utf-8-sig", "replace")
        files[f"{stem}.tex"] = as_latex(table).encode(errors="replace")
        for at, forms in enumerate(charts.files(table.chart, data) if data else (), start=1):
            files |= {f"{stem}-{at}.{form}": content for form, content in forms.items()}
    save_all({folder / name: content for name, content in files.items()}, force)
