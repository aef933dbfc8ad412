"""Which tables a summary gets, by the kind of its games."""

from collections.abc import Iterator

from arena.reports import markets, tables
from arena.reports.tables import Json, Table


def condition_tables(result: Json) -> Iterator[Table]:
    if not markets.is_market(result):
        yield from tables.condition_tables(result)
        return
    yield from (table.pruned() for table in markets.market_tables(result) if table.rows)
    kept = ("Payoffs", "Who earns more", "Replies") if len(result["players"]) > 1 else ("Replies",)
    yield from (table for table in tables.condition_tables(result) if table.title in kept)


def overview(summary: Json) -> Table:
    return markets.across(summary) if all(map(markets.is_market, summary["results"])) else tables.overview(summary)


def glossary(summary: Json) -> list[tuple[str, str]]:
    return tables.glossary(summary) + markets.GLOSSARY * any(map(markets.is_market, summary["results"]))
