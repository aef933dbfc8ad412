"""Which tables a summary gets, by the kind of its games."""

from collections.abc import Iterator

from arena.families.consensus import tables as rankings
from arena.families.markets import tables as markets
from arena.families.mechanisms import tables as mechanisms
from arena.families.probes import tables as probes
from arena.families.suites import tables as suites
from arena.reporting.tables import Json, Table
from arena.tasks.play import measure_tables as studies
from arena.tasks.play import tables


def condition_tables(result: Json) -> Iterator[Table]:
    if probes.is_probe(result) or "pikl" in result["game"]:
        tabled = probes.probe_tables(result) if probes.is_probe(result) else rankings.ranking_tables(result)
        yield from (table.pruned() for table in tabled if table.rows)
        return
    own = [
        studies.ablation_table(result),
        *studies.study_tables(result),
        *mechanisms.mechanism_tables(result),
        studies.persona_table(result),
    ]
    own += markets.market_tables(result) if markets.is_market(result) else markets.ring_tables(result)
    yield from (table.pruned() for table in own if table.rows)
    if not markets.is_market(result):
        ablated = "ablation" in result  # Its table stands for that of all pairs.
        yield from (
            table for table in tables.condition_tables(result) if not (ablated and table.title == "Who earns more")
        )
        return
    kept = ("Payoffs", "Who earns more", "Replies") if len(result["players"]) > 1 else ("Replies",)
    yield from (table for table in tables.condition_tables(result) if table.title in kept)


def leads_with_overview(summary: Json) -> bool:
    """Whether it has findings that no one condition holds, however few those are."""
    return bool(summary.keys() & {"suite", "scoreboard", "kin"})


def overview(summary: Json) -> list[Table]:
    """What stands for all the conditions at once."""
    if "kin" in summary or all(map(probes.is_probe, summary["results"])):
        found = probes.kin_tables(summary["kin"]) if "kin" in summary else probes.overview(summary)
        return [table for table in found if table.rows]
    if "suite" in summary:
        return [*suites.suite_tables(summary)]
    if all(map(markets.is_market, summary["results"])):
        return [markets.across(summary)]
    if suites.is_one_study(summary):
        return [suites.by_condition(summary)]
    studied = all("equilibrium" in result.get("controls", ()) for result in summary["results"])
    return [suites.beside_theory(summary) if studied else tables.overview(summary)]


def glossary(summary: Json, detailed: bool = True) -> list[tuple[str, str]]:
    """Unless the conditions are shown in detail, only the overview needs explaining."""
    results = summary["results"]
    terms = (
        tables.glossary(summary) + studies.glossary(results) + markets.GLOSSARY * any(map(markets.is_market, results))
    )
    terms += markets.RING_GLOSSARY * any(
        "verdict" in each["overall"] and not markets.is_market(each) for each in results
    )
    if detailed or not any(result["game"].get("measures") for result in results):
        return terms
    columns = {cell for table in overview(summary) for row in [table.columns, *table.rows] for cell in row} - {"Regret"}
    return terms[:1] + [term for term in terms if term[0] in columns]
