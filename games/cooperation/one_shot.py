"""The baseline with which mechanisms are compared."""

from arena.games.cooperation.institution import Institution
from arena.games.narration.moderator import Moderator, Script


class OneShot(Institution):
    """One round of a symmetric matrix game, in the words and with the measures of the mechanisms."""

    id = "one_shot"
    setting = "played once"
    phrases = {**Institution.phrases, "once": "The game has one round."}

    def script(self, moderator: Moderator) -> Script:
        moves = yield moderator.ask_all("move", dict.fromkeys(moderator.everyone, self.choice), to=())
        return self.settle(moderator, tuple(moves.values()), self.table)

    def explained(self) -> str:
        return self.say("once")
