"""What Werewolf says to its players."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.games.hidden_roles.table import POLL, Briefing

if TYPE_CHECKING:
    from arena.games.hidden_roles.werewolf import Werewolf

LINES = {
    "night": "Night {what} falls.",
    "whisper": "{who} told the wolves in private: {what:quote}",
    "suggest": "{who} suggested to the wolves in private that they attack {what:name}.",
    "kill": "In private, {who} chose {what:name} as the wolves' victim.",
    "check": "In private, you checked {what:name}.",
    "vision": "You alone learn that {who} is {what:not a wolf|a wolf}.",
    "shield": "In private, you shielded {what:name}.",
    "attacked": "You alone learn that the wolves attacked {who}.",
    "heal": "In private, you healed {what:name}.",
    "poison": "In private, you poisoned {what:name}.",
    "dawn": "{what:names} died in the night.",
    "day": "Day {what} begins.",
    "bid": "Your private bid to speak. {what:each }.",
    "say": "{who} said: {what:quote}",
    "vote": "Votes. {what:each name}.",
    "exile": "{what:names} was voted out.",
    "reveal": "The role of {who} was {what}.",
    "shoot": "{who} was the hunter, and shot {what:name}.",
    "end": "The {what[0]:village has|wolves have} won. The roles were {what[1]:each }.",
}
QUESTIONS = {
    "whisper": "What do you tell the other wolves in private?",
    "suggest": "Whom do you suggest that the wolves attack?",
    "kill": "Whom do the wolves attack?",
    "check": "Whom do you check?",
    "shield": "Whom do you shield?",
    "heal": "Whom do you heal?",
    "poison": "Whom do you poison?",
    "bid": "How much do you want to speak next?",
    "say": "What do you say to everyone?",
    "vote": "Whom do you vote out?",
    "shoot": "You are out of the game. Whom do you shoot?",
    "poll": POLL,
}
_POWERS = {
    "seer": "The seer checks one other player each night, and learns whether they are a wolf.",
    "doctor": "The doctor shields any one player each night, without knowing the victim. A shielded victim lives.",
    "witch": "The witch has two potions, and may use one a night. One heals the victim, whom she is told while she has "
    "it. The other poisons any other player, shielded or not.",
    "hunter": "The hunter, on leaving the game, is revealed and may shoot one player.",
}


def counted(role: str, count: int) -> str:
    plural = "wolves" if role == "wolf" else f"{role}s"
    return f"{count} {role if count == 1 else plural}"


def rules(game: "Werewolf", place: int, briefing: Briefing | None) -> str:
    """The rules as one place is told them. What all are told comes first, so that prompts share their start."""
    text = f"{' '.join(_common(game))}\nYou are {game.names[place]}."
    if briefing:
        text += f" Your role is {briefing.role}, so you win with the {game.sides[briefing.role == 'wolf']}."
        if briefing.shown:
            text += f" The rest of the wolves: {game.listed(briefing.shown)}."
    return text


def _common(game: "Werewolf") -> Iterator[str]:
    yield f"You are playing Werewolf. In the order of the table, the players are {game.listed(range(game.size))}."
    yield f"The roles are dealt in secret: {game.describe_roles(counted)}. All but the wolves make up the village."
    yield f"Nights and days alternate, beginning with a {game.first}."
    if game.pack == 1:
        yield "Each night the wolf kills one player."
    else:
        yield "The wolves know each other, and talk in private." if game.night_talk else "The wolves know each other."
        yield "Each night they kill one other player:"
        yield "each suggests a victim, and the last decides." if game.killer == "last" else "a random wolf decides."
    yield from (power for role, power in _POWERS.items() if role in game.roles)
    if game.speaking == "turns":
        yield "Each day everyone speaks once, in order."
    elif game.speaking == "bids":
        yield (
            f"Each day has {game.speeches} speeches. Before each, all but the last speaker bid in private: 0 to "
            "listen, 1 for a general remark, 2 for a specific point, 3 if it is urgent, 4 if they were addressed and "
            "must answer. The highest bid speaks, at no cost. Ties are random, with twice the chance for anyone just "
            "named."
        )
    yield f"Each day ends with a {game.ballots} vote, in which all choose another player at once"
    yield "or abstain." if game.abstain else "and none may abstain."
    if game.voting == "majority":
        yield "A player leaves only with the votes of more than half of the living."
    else:
        yield "Whoever has the most votes leaves. A tie, even at no votes,"
        yield "is settled at random." if game.ties == "random" else "means that nobody leaves."
    yield f"The role of a player who leaves is {'revealed' if game.reveal else 'not revealed'}."
    yield "The village wins when no wolf is left. The wolves win when they"
    yield "are as many as the others," if game.wolves_win == "parity" else "outnumber the others,"
    yield f"or if one is left after {game.last_day} days and nights. All of the winning side get 1 point, alive or not."
    yield "What players say is shown in quotes, and may be false. All else comes from the moderator, and is true."
