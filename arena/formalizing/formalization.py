"""A description becomes a game that is said back and solved; or a model is scored on descriptions with references."""

import dataclasses
from typing import Literal

from pydantic import Field

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import Checked, Text
from arena.formalizing import scoring
from arena.formalizing.asking import formalized
from arena.formalizing.assumptions import assumptions
from arena.formalizing.drafts import FILE, Draft
from arena.formalizing.retelling import retold
from arena.formalizing.saving import save
from arena.games.errors import InputError, validated
from arena.games.luck import address
from arena.record.outputs import UsersFileError, is_replaceable
from arena.running.desks import Desk
from arena.running.inquiry import Findings, Inquiry
from arena.running.lanes import in_lanes
from arena.solving.solve import solve

MAX_CHARACTERS = 20_000
_USUAL_MODEL = "smollm2"
_HOSTED_TOKENS, _EMBEDDED_TOKENS = 4096, 1024


class Settings(Checked):
    source: Text | None
    repairs: int = Field(ge=0, le=100)
    kind: Literal["simultaneous", "sequential", "hidden"] | None
    cases: int | None = Field(ge=1)


class Formalization(Inquiry):
    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        options = validated(Settings, config["formalize"])
        self._repairs = options.repairs
        self._text = None if options.source is None else self._description(options.source)
        self._cases = _chosen_cases(options)
        entrant = self.subject() or self.entrant(_USUAL_MODEL)
        player = entrant.player
        assert isinstance(player, ModelPlayer)
        longest = player.given.max_tokens or (_EMBEDDED_TOKENS if player.model.startswith(EMBEDDED) else _HOSTED_TOKENS)
        # A dry run counts `retries`. It stays out of the lineup's key, so that a run can go on with more repairs.
        entrant = dataclasses.replace(entrant, player=player.under(retries=options.repairs))
        self._model = self.enter(entrant, decide="generate", max_tokens=longest)
        digest = self._text and f"{address(self._text):016x}"
        self.bind(**{"the description": digest, "model": entrant.name, "llm.max_tokens": longest})

    def _description(self, source: str) -> str:
        if not (text := self.sources.text(source).strip()):
            raise InputError(f"{source} is empty; describe who chooses what, what they know, and what they get")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{source} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; shorten it")
        return text

    async def conduct(self, desk: Desk) -> Findings:
        found = await (self._of_text(desk, self._text) if self._text else self._of_cases(desk))
        return {"model": self._model.name, "repairs": self._repairs, **found}

    def claims(self, findings: Findings) -> Findings:
        """A game that was left unsolved may be within reach of a later solver."""
        open_ended = ("solution", "unsolved") if "unsolved" in findings else ()
        return {key: value for key, value in findings.items() if key not in open_ended}

    async def _of_text(self, desk: Desk, text: str) -> Findings:
        self.progress = None, "Writing the game"
        draft, attempts = await formalized(desk, self._model, text, self._repairs)
        found: Findings = {"description": text, "valid": bool(draft), "attempts": attempts}
        if not draft:
            if self.folder and is_replaceable(self.folder / FILE):
                (self.folder / FILE).unlink(missing_ok=True)  # That of an earlier go with more repairs.
            return found
        found |= {"game": draft.values, "players": [*draft.players], "game_file": FILE}
        if self.folder:
            try:
                save(found, self.folder / FILE, force=False)
            except UsersFileError:
                self.say(f"{self.folder / FILE} has been edited, and was left as it is")
        return found | {"words": retold(draft), "assumed": assumptions(draft, text), **_solved(draft)}

    async def _of_cases(self, desk: Desk) -> Findings:
        cases, rows = self._cases, dict[str, Findings]()

        async def attempt(case: scoring.Case) -> None:
            rows[case.name] = scoring.marked(case, *await formalized(desk, self._model, case.text, self._repairs))
            self.progress = len(rows) / len(cases), f"{len(rows)} of {len(cases)} descriptions"

        self.progress = 0, f"0 of {len(cases)} descriptions"
        await in_lanes(cases, attempt, desk.lanes)
        ordered = [rows[case.name] for case in cases]
        return {"scores": scoring.scores(ordered), "cases": ordered}


def _chosen_cases(options: Settings) -> list[scoring.Case]:
    """The descriptions with references that a model is to be scored on."""
    if options.source is not None and (options.cases or options.kind):
        key = "cases" if options.cases else "kind"
        raise InputError(f"{key} is for scoring a model on the reference games; leave it out, or name no file")
    cases = [case for case in scoring.cases() if options.kind in (None, case.kind)]
    if (options.cases or 0) > len(cases):
        of_kind = " of that kind" if options.kind else ""
        raise InputError(f"cases can't be {options.cases}: there are {len(cases)}{of_kind}")
    return cases[: options.cases]


def _solved(draft: Draft) -> Findings:
    """A game that is past the exact methods is still worth having."""
    try:
        return {"solution": solve(draft.game)}
    except InputError as error:
        return {"solution": None, "unsolved": str(error)}
