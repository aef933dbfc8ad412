"""The sentences that `arena verify` prints about what `arena.verify` returns."""

from collections.abc import Iterator, Mapping
from typing import Any

from arena.common.errors import brief
from arena.config.edits import is_editable
from arena.plugins.task import UNITS
from arena.reporting.text import count

_SINGULAR = {"audits": "audit", "findings": "finding", "matches": "match"}
_SHOWN = 5


def success(result: Mapping[str, Any]) -> str:
    """What passed. It doesn't speak of all matches if some are missing or left out."""
    unit = _unit_of(result)
    checked = result[unit]["checked"]
    if unit == "findings":
        return "All findings come out as they are stored."
    if checked == 0:
        return f"No {unit} are stored, so none were checked."
    if checked == 1:
        return f"The one {_SINGULAR[unit]} comes out as it is stored."
    if result[unit].get("left_out"):
        return f"The {checked:,} {unit} that the results rest on come out as they are stored."
    if result[unit].get("missing"):
        return f"The {checked:,} {unit} in the record come out as they are stored."
    return f"All {checked:,} {unit} come out as they are stored."


def failure(result: Mapping[str, Any]) -> Iterator[str]:
    """What failed, and the first differences."""
    unit = _unit_of(result)
    checked, different = result[unit]["checked"], result[unit]["different"]
    if different:
        verb = "differs from its" if different == 1 else "differ from their"
        yield f"{different:,} of {count(checked, _SINGULAR[unit], unit)} {verb} record"
    else:
        yield "the folder shows other settings than those that the run was made with"
    yield from (f"{entry['match']}: {entry['difference']}" for entry in result["differences"][:_SHOWN])


def remarks(result: Mapping[str, Any]) -> Iterator[str]:
    """What a checker should know, though it can happen in an honest run."""
    matches = result.get("matches", {})
    if missing := matches.get("missing"):
        planned = count(matches["planned"], "planned match", "planned matches")
        yield f"{missing:,} of {planned} {'is' if missing == 1 else 'are'} missing from the record."
        if gaps := matches["gaps"]:
            yield f"Of those, {gaps:,} would come before a deal that is stored, so matches may have been deleted."
            yield "An early stop leaves such gaps only where matches were under way."
        else:
            yield "Only the last deals are missing, as after an early stop. Deleting them would look the same."
    if left_out := matches.get("left_out"):
        yield f"The record holds {count(left_out, 'more match', 'more matches')}, which the settings leave out."
        yield "The run once had other settings, players or deals, so its results may have been picked."
    if spared := matches.get("spared"):
        yield f"The run reached its precision with {count(spared, 'match', 'matches')} to spare."
    if edited := [key for key in result["edited"] if is_editable(key)]:
        keys = ", ".join(map(brief, edited))
        yield f"config.yaml was edited after the run, in {keys}. No stored match rests on that."


def _unit_of(result: Mapping[str, Any]) -> str:
    return next(unit for unit in UNITS if unit in result)
