"""The files that the probes and the consensus game are given, and the conditions that follow from them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.agents.conversations import Transcripts
from arena.common.errors import InputError, in_file, unknown
from arena.config.files import Sources
from arena.config.layers import Config
from arena.families.consensus import questions
from arena.families.probes import files as probes
from arena.formats.documents import parse
from arena.games.conversations.battery import Battery, Test
from arena.games.conversations.consensus import Consensus
from arena.games.conversations.recognition import Authorship, LineupProbe
from arena.games.luck import address
from arena.plugins.players import Entrant
from arena.record import exports
from arena.record.folder import RunFolder

# The keys that name a file, with the games that take it.
FILES = {
    "probes": [Battery.id],
    "answers": [Battery.id],
    "human_texts": [LineupProbe.id, Authorship.id],
    "questions": [Consensus.id],
}


def check_used(config: Config, games: list[Any]) -> None:
    for key, own in FILES.items():
        if config[key] and not any(game in own for game in games):
            raise InputError(f"{key} is a file for {' and '.join(own)}, which this run doesn't play")


def _tests(config: Config, sources: Sources) -> dict[str, Test]:
    name = config["probes"]
    entries = parse(sources.text(str(name)), name) if name else None
    try:
        return probes.battery(entries)
    except InputError as error:
        raise in_file(name, error) from None


def _answers(config: Config, sources: Sources) -> probes.Answers:
    name, known = str(config["answers"] or ""), _tests(config, sources)
    if name and name not in sources.texts and sources.find(name).is_dir():
        sources.trust.check_file(name)
        sources.texts[name] = "\n".join(map(json.dumps, _answers_of_a_run(sources.find(name))))
    return sources.table(name, lambda file: probes.answers(file, known)) if name else {}


def _answers_of_a_run(folder: Path) -> Iterator[dict[str, Any]]:
    """As the rows of a file, so that other judges can grade them."""
    with RunFolder.existing(folder).reading() as record:
        for match in exports.rows(record, "matches"):
            place = {"model": match["players"][0], "test": match["condition"].get("name"), "trial": match["deal"] + 1}
            answers = [turn["answer"] for turn in (match["details"] or {}).get("transcript", ())]
            yield from (place | {"answer": answer} for answer in answers if all(answers))


def imported_subjects(config: Config, sources: Sources) -> list[Entrant]:
    """A test's answers are part of who the subject is there, so that those of other tests can be added later."""
    test, answers = config["game"].get("test"), _answers(config, sources)
    families = sources.table(str(config["answers"]), probes.families) if answers else {}
    return [
        Entrant(
            name, Transcripts(own), {"answers": f"{address(own.get(test and test['id'])):016x}"}, families.get(name)
        )
        for name, own in answers.items()
    ]


def expanded(label: dict[str, Any], config: Config, sources: Sources) -> Iterator[tuple[dict[str, Any], Config]]:
    """A condition with its files read in. The battery becomes a condition for each of its tests."""
    game = config["game"]
    if game["id"] in FILES["human_texts"] and config["human_texts"]:
        game = {**game, "human_texts": sources.table(str(config["human_texts"]), probes.human_texts)}
    if game["id"] in FILES["questions"] and config["questions"]:
        game = {**game, "items": sources.table(str(config["questions"]), questions.read)}
    if game["id"] != Battery.id:
        yield label, {**config, "game": game}
        return
    known, answers, wanted = _tests(config, sources), _answers(config, sources), game.get("test")
    for name in wanted if isinstance(wanted, list) else [wanted] if wanted else known:
        if not isinstance(name, str) or name not in known:
            raise unknown("test", name, known)
        trials = [trial + 1 for own in answers.values() for trial in own.get(name, ())]
        matches = max([*trials, (config["matches"] or 1) if config["players"] or not trials else 1])
        own = {key: value for key, value in label.items() if key not in ("name", "game", "game.test")}
        yield (
            {"name": name, **own},
            {**config, "game": {**game, "test": known[name].model_dump(mode="json")}, "matches": matches},
        )
