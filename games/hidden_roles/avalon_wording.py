"""What Avalon says to its players."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.games.hidden_roles.table import POLL, Briefing

if TYPE_CHECKING:
    from arena.games.hidden_roles.avalon import Avalon

_PROPOSAL = "Proposal {what[2]} for quest {what[0]} is {what[3]:names}."
LINES = {
    "propose": "{who} proposed the team {what:by describe_team}.",
    "say": "{who} said: {what:quote}",
    "vote": "Votes. {what:each reject|approve}.",
    "verdict": "The team was {what:rejected|approved}.",
    "card": "Your secret card. {what:each success|fail}.",
    "quest": "Quest {what[0]}, with {what[1]:names}, {what[2]:succeeded|failed}. Fail cards: {what[3]}.",
    "assassinate": "{who} was the Assassin, and named {what:name} as Merlin.",
    "end": "{what[0]:Good|Evil} has won. The roles were {what[1]:each }.",
}
QUESTIONS = {
    "propose": "You lead proposal {what[2]} for quest {what[0]}. Which {what[1]} players do you send?",
    "say": _PROPOSAL + " What do you say to everyone?",
    "vote": _PROPOSAL + " How do you vote?",
    "card": "You are on quest {what}. Which card do you play in secret?",
    "assassinate": "Who is Merlin?",
    "poll": POLL,
}
_POWERS = {
    "merlin": "Merlin is good, and sees who is evil.",
    "percival": "Percival is good, and sees Merlin.",
    "morgana": "Morgana is evil, and looks to Percival just like Merlin.",
    "mordred": "Mordred is evil, and hidden from Merlin.",
    "oberon": "Oberon is evil, but neither knows nor is known to the rest of evil.",
    "servant": "A servant is good, and knows nothing.",
    "minion": "A minion is evil.",
}


def counted(role: str, count: int) -> str:
    if role not in ("servant", "minion"):
        return role.title()
    return f"{count} {role}s" if count > 1 else f"{count} {role}"


def rules(game: "Avalon", place: int, briefing: Briefing | None) -> str:
    """The rules as one place is told them. What all are told comes first, so that prompts share their start."""
    text = f"{' '.join(_common(game))}\nYou are {game.names[place]}."
    if briefing:
        text += f" Your role is {briefing.role}, so you win with {game.sides[briefing.role in game.hidden]}."
        if briefing.shown:
            merlins = "Merlin" if len(briefing.shown) == 1 else "Merlin and Morgana, in either order"
            seen = merlins if briefing.role == "percival" else "Evil"
            text += f" You see these. {seen}: {game.listed(briefing.shown)}."
    return text


def _common(game: "Avalon") -> Iterator[str]:
    yield f"You are playing Avalon. In the order of the table, the players are {game.listed(range(game.size))}."
    yield f"{game.size - game.few} are good and {game.few} are evil."
    yield f"The roles are dealt in secret: {game.describe_roles(counted)}."
    yield "Evil players know each other."
    yield from (power for role, power in _POWERS.items() if role in game.roles)
    yield f"There are five quests, with teams of {', '.join(str(size) for size, _ in game.quests)} players."
    yield "The leader proposes a team,"
    yield {"turns": "everyone speaks once,", "leader": "speaks for it,", "none": "nobody speaks,"}[game.speaking]
    yield "and all vote at once. It needs more than half of the votes. The lead then passes to the next player."
    yield "If five proposals in a row are rejected, evil wins. On a quest, each evil member plays success or fail in"
    yield "secret; good members always play success. One fail card sinks a quest"
    yield "(the fourth needs two)," if game.quests[3][1] == 2 else "at any table of this size,"
    yield "and only their number is told. Evil wins if three quests fail. If three succeed, good wins"
    yield "unless the Assassin, who is evil, then names Merlin." if game.merlin else "at once."
    yield "All of the winning side get 1 point."
    yield "What players say is shown in quotes, and may be false. All else comes from the moderator, and is true."
