"""The leaderboard over several games."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from arena.common.errors import InputError
from arena.families.leaderboard.ground import SharedGame, games_of_all, some_of
from arena.families.leaderboard.scale import AnchoredScale, anchors_of, scale_of
from arena.families.leaderboard.scores import GameScore, MeanScores
from arena.stats.estimates import Estimate
from arena.stats.standings import Ratings


class GameProfile(TypedDict):
    """How one player did in one game."""

    score: Estimate | None  # None if the game has no scale.
    payoff: Estimate | None  # None if every match was void.
    matches: int
    calls: NotRequired[int]
    usd: NotRequired[float | None]


class GameAnchors(TypedDict):
    """Who scores 0 and 1 in a game, and what they earn."""

    players: list[str]
    payoffs: list[Estimate]


Profiles = dict[str, dict[str, GameProfile]]  # By player, and then by game.


@dataclass(frozen=True)
class AcrossGames:
    """The scores of the players who are in all the games that count."""

    ratings: Ratings
    played: dict[str, float]
    anchors: dict[str, GameAnchors]  # By the title of each game that counts.


def across_games(games: Sequence[SharedGame], notes: list[str]) -> AcrossGames:
    """Raises InputError if no game has a scale and is shared by the players."""
    found = {game: scale_of(game) for game in games}
    scales = {game: scale for game, scale in found.items() if isinstance(scale, AnchoredScale)}
    obstacles = [f"in {game.title}, {why}" for game, why in found.items() if game not in scales]
    if not scales:
        raise InputError(
            f"games can be put on one scale only by two anchors, but {'; '.join(obstacles[:3])}. Give the runs "
            "anchors=[random,nash], or two others of which the second earns more; or rank each game by itself"
        )
    notes += [f"One game has no scale, and is left out of the mean: {obstacle}." for obstacle in obstacles]
    anchors = {name for scale in scales.values() for name in scale.names}
    entered = set().union(*(game.entered for game in scales)) - anchors
    in_all = entered.intersection(*(game.entered for game in scales))
    if len(in_all) > 1 and in_all != entered:
        notes.append(f"Only those who played every game are ranked, and not {some_of(sorted(entered - in_all))}.")
    counted = games_of_all([*scales], in_all if len(in_all) > 1 else entered, notes)
    names = sorted(set.intersection(*(set(game.payoffs) for game in counted)))
    notes += [note for game in counted for note in game.notes]
    scores = {name: [GameScore(name, game.payoffs[name], scales[game]) for game in counted] for name in names}
    return AcrossGames(
        MeanScores(scores).ratings(),
        {name: sum(score.payoffs.matches for score in scores[name]) for name in names},
        {
            game.title: GameAnchors(players=[*anchors_of(game)], payoffs=[scales[game].zero, scales[game].one])
            for game in counted
        },
    )


def profiles_of(games: Sequence[SharedGame]) -> Profiles:
    """Each player's results in each game in which the players share some ground."""
    profiles: Profiles = {}
    for game in games:
        try:
            by_player, scale = game.payoffs, scale_of(game)
        except InputError:
            continue
        for name, payoffs in by_player.items():
            profiles.setdefault(name, {})[game.title] = GameProfile(
                score=GameScore(name, payoffs, scale).estimate() if isinstance(scale, AnchoredScale) else None,
                payoff=payoffs.sample.estimate(),
                matches=round(payoffs.matches),
            )
    return profiles
