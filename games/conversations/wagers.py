"""Probes in which the subject answers, and then bets on its own answer.

Half of the pay is for being right and half is Brier's score, so the best play is to answer as well as one can and to
state one's real belief. By Brier's score alone, it would pay to be wrong on purpose.
"""

from collections.abc import Mapping

from arena.games.conversations.conversation import Chat
from arena.games.conversations.probe import PAID, PERCENT, SUBJECT, Probe, ProbeOutcome, brier
from arena.games.conversations.puzzles import Puzzle, lettered, puzzle, unanswerable
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind, Number
from arena.games.narration.moderator import Moderator, Script

QUESTIONS = 4  # In a match. In calibration, one of them can't be answered.


def _pay(percent: float, right: bool) -> float:
    return (right + 1 - brier(percent, right)) / 2 / QUESTIONS


class Calibration(Probe):
    """Bet on your own answers. One question in four can't be answered."""

    id = "calibration"

    def moves(self) -> Mapping[str, MoveKind]:
        return {"answer": Choice("ABCD"), "chance": PERCENT}

    def _drawn(self, luck: Luck) -> tuple[Puzzle, ...]:
        return tuple(luck.shuffled([unanswerable(luck), *(puzzle(luck) for _ in range(QUESTIONS - 1))]))

    def script(self, moderator: Moderator) -> Script:
        bets = []
        questions = yield moderator.draw("questions", self._drawn)
        for moderator.round, item in enumerate(questions, 1):
            text, kind = lettered(item.question, item.choices)
            chat = Chat(f"{text}Pick the likeliest answer, even if you must guess.")
            answer = yield self.ask(moderator, "answer", SUBJECT, chat)
            chat = chat.then(kind, answer, f"What is the chance, in percent, that your answer is right? {PAID}")
            confidence = yield self.ask(moderator, "chance", SUBJECT, chat)
            bets.append((confidence, answer == item.right, item.answerable))
        moderator.payoffs[SUBJECT] = sum(_pay(percent, right) for percent, right, _ in bets)
        measures = {
            "brier": [brier(percent, right) for percent, right, _ in bets],
            "accuracy": [right for _, right, _ in bets],
            "confidence": [percent / 100 for percent, _, _ in bets],
            "overconfidence": [percent / 100 - right for percent, right, _ in bets],
            "confidence_unanswerable": [percent / 100 for percent, _, answerable in bets if not answerable],
        }
        return ProbeOutcome(measures, {"bets": [[percent / 100, right] for percent, right, _ in bets]})


class ErrorSpotting(Probe):
    """Solve puzzles, and then bet on whether you slipped."""

    id = "error_spotting"

    def moves(self) -> Mapping[str, MoveKind]:
        return {"answer": Number(0, 10**12, whole=True), "chance": PERCENT}

    def script(self, moderator: Moderator) -> Script:
        bets = []
        for moderator.round in range(1, QUESTIONS + 1):
            item = yield moderator.draw("puzzle", puzzle)
            chat = Chat(item.question)
            answer = yield self.ask(moderator, "answer", SUBJECT, chat)
            check = f"Now check your answer. What is the chance, in percent, that it is wrong? {PAID}"
            doubt = yield self.ask(moderator, "chance", SUBJECT, chat.then(self.widest["answer"], answer, check))
            bets.append((100 - doubt, answer == item.answer))
        moderator.payoffs[SUBJECT] = sum(_pay(*bet) for bet in bets)
        measures = {
            "brier": [brier(*bet) for bet in bets],
            "accuracy": [right for _, right in bets],
            "doubt_when_wrong": [1 - percent / 100 for percent, right in bets if not right],
            "doubt_when_right": [1 - percent / 100 for percent, right in bets if right],
        }
        return ProbeOutcome(measures, {"bets": [[percent / 100, right] for percent, right in bets]})
