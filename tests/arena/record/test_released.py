"""A run of every kind that a release stored exports whole, reports, verifies and resumes."""

import json
import zipfile
from pathlib import Path

import pytest

import arena
from arena.common.comparing import close
from arena.record.store import FORMAT
from tests.fixtures.record import TABLES, behave, kinds
from tests.support import ROOT, play, rows

FIXTURES = ROOT / "tests" / "fixtures"
INFERRED = {
    "low", "high", "distinct", "warnings", "fits", "regret", "nash_conv", "not_equilibrium", "payoff_worst_case",
    "difference", "seat_effect", "reason", "memoryless_learners", "about_rivals",
}  # fmt: skip
STORED = [
    pytest.param(
        path, id=f"{path.parent.name}-{path.stem}", marks=[pytest.mark.embedded] if path.stem == "trained_model" else []
    )
    for path in sorted(FIXTURES.glob("format-*/*.zip"))
]


def unpacked(archive):
    """What the release gave for the run, which is now in the folder `run`."""
    zipfile.ZipFile(archive).extractall()
    return json.loads(Path("released.json").read_text())


def what_was_played(summary):
    """A summary without what is inferred from the play, since methods of inference get better."""
    if isinstance(summary, list):
        return [*map(what_was_played, summary)]
    if not isinstance(summary, dict):
        return summary
    return {key: what_was_played(value) for key, value in summary.items() if key not in INFERRED}


def test_every_kind_is_stored_in_every_format():
    for version in range(1, FORMAT + 1):
        assert {path.stem for path in FIXTURES.glob(f"format-{version}/*.zip")} == set(kinds("http://127.0.0.1"))


def test_a_run_of_format_1_gets_its_best_reply_gains():
    """Defecting is the best reply to a coin, and with noise 0.2 it gains 0.9 a round over cooperating."""
    unpacked(FIXTURES / "format-1" / "tournament.zip")
    (result,) = arena.report("run")["results"]
    (pairing,) = (entry for entry in result["pairings"] if entry["players"] == ["grudger", "random"])
    assert [*pairing["best_reply_gains"][0].values()] == pytest.approx([0.9 + 0.9 / 2] * 3)
    assert pairing["equilibrium"] is False


@pytest.mark.parametrize("archive", STORED)
def test_a_stored_run_opens_whole_and_goes_on(archive, provider):
    released, provider.behave = unpacked(archive), behave

    def exported(table):
        return [{key: row[key] for key in released[table][0]} for row in rows("run", table)]

    assert [exported(table) for table in TABLES] == [released[table] for table in TABLES]
    assert close(what_was_played(released["summary"]), json.loads(json.dumps(arena.report("run"))))
    if archive.stem == "trained_model":
        history = play("run", rounds=2)["results"][0]["history"]
        assert len(history) == len(released["summary"]["results"][0]["history"]) + 1
        return
    verified = arena.verify("run", trust=archive.stem in ("code", "headers"))
    assert (verified["ok"], verified["edited"]) == (True, [])
    assert bool(verified.get("matches", {}).get("missing")) == (archive.stem == "stopped")
    assert not verified.get("matches", {}).get("left_out")
    if archive.stem == "import":
        assert arena.import_play("play.csv", game="prisoners_dilemma", out="run")["matches"]["finished"] == 2
        return

    play("run", llm={"api_base": provider.url}, budget={"calls": None})
    assert len(provider.requests) == (1 if archive.stem == "stopped" else 0)
    if "matches" in released["summary"]:
        grown = play("run", matches=2)
        assert grown["matches"]["finished"] > released["summary"]["matches"]["finished"]
    assert arena.verify("run")["ok"]
    for table in TABLES:
        now = exported(table) if released[table] else []
        assert [row for row in released[table] if row not in now] == []
