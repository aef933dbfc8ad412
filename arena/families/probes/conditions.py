"""The files that the battery is given, and the conditions and subjects that follow from them."""

import json
from collections.abc import Iterator
from pathlib import Path

from arena.agents.conversations import Transcripts
from arena.common.errors import InputError, in_file, unknown
from arena.config.files import Sources
from arena.config.layers import Config
from arena.families.probes import files as probes
from arena.formats.documents import parse
from arena.games.conversations.battery import Test
from arena.games.luck import address
from arena.plugins.entrant import Entrant
from arena.plugins.study import Label
from arena.record import exports
from arena.record.folder import RunFolder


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


def _answers_of_a_run(folder: Path) -> Iterator[dict[str, str | int | None]]:
    """A run's answers as the rows of a file, so that other judges can grade them."""
    with RunFolder.existing(folder).reading() as record:
        for match in exports.rows(record, "matches"):
            place = {"model": match["players"][0], "test": match["condition"].get("name"), "trial": match["deal"] + 1}
            answers = [turn["answer"] for turn in (match["details"] or {}).get("transcript", ())]
            yield from (place | {"answer": answer} for answer in answers if all(answers))


def imported_subjects(config: Config, sources: Sources) -> list[Entrant]:
    """The subjects of a file of answers. Only this test's answers identify one, so others can be added later."""
    test, answers = config["game"].get("test"), _answers(config, sources)
    families = sources.table(str(config["answers"]), probes.families) if answers else {}
    subjects = []
    for name, by_test in answers.items():
        identity = {"answers": f"{address(by_test.get(test and test['id'])):016x}"}
        subjects.append(Entrant(name, Transcripts(by_test), identity, families.get(name)))
    return subjects


def battery_conditions(label: Label, config: Config, sources: Sources) -> Iterator[tuple[Label, Config]]:
    """A condition for each test of the battery."""
    game = config["game"]
    known, answers, wanted = _tests(config, sources), _answers(config, sources), game.get("test")
    for name in wanted if isinstance(wanted, list) else [wanted] if wanted else known:
        if not isinstance(name, str) or name not in known:
            raise unknown("test", name, known)
        trials = [trial + 1 for by_test in answers.values() for trial in by_test.get(name, ())]
        matches = max([*trials, (config["matches"] or 1) if config["players"] or not trials else 1])
        swept = {key: value for key, value in label.items() if key not in ("name", "game", "game.test")}
        with_test = {**game, "test": known[name].model_dump(mode="json")}
        yield {"name": name, **swept}, {**config, "game": with_test, "matches": matches}
