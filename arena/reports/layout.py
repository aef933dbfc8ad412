"""Which tables a summary gets, by the kind of its games."""

from collections.abc import Iterator

from arena.reports import markets, studies, tables
from arena.reports.tables import Json, Table


def condition_tables(result: Json) -> Iterator[Table]:
    own = [studies.ablation_table(result), *studies.study_tables(result)]
    yield from (table.pruned() for table in own if table.rows)
    if not markets.is_market(result):
        ablated = "ablation" in result  # Its table stands for that of all pairs.
        yield from (
            table for table in tables.condition_tables(result) if not (ablated and table.title == "Who earns more")
        )
        return
    yield from (table.pruned() for table in markets.market_tables(result) if table.rows)
    kept = ("Payoffs", "Who earns more", "Replies") if len(result["players"]) > 1 else ("Replies",)
    yield from (table for table in tables.condition_tables(result) if table.title in kept)


def overview(summary: Json) -> Table:
    return markets.across(summary) if all(map(markets.is_market, summary["results"])) else tables.overview(summary)


def glossary(summary: Json) -> list[tuple[str, str]]:
    return (
        tables.glossary(summary)
        + studies.glossary(summary["results"])
        + markets.GLOSSARY * any(map(markets.is_market, summary["results"]))
    )
