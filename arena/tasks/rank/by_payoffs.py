"""Ranking by what the players earned, in one game or across several."""

from collections import Counter
from collections.abc import Sequence

from arena.common.errors import InputError
from arena.tasks.rank.meta_game import add_cycles, alpha_ranker, rank_by_meta_game
from arena.tasks.rank.places import as_settled, check_player_count, standings
from arena.tasks.rank.results import LeaderboardDraft, Standing
from arena.tasks.rank.runs import GamePayoffs, cost_of
from arena.tasks.rank.scores import GameScores, MeanScores
from arena.tasks.rank.settings import BY_WINS


def anchor_games(all_payoffs: Sequence[GameScores], draft: LeaderboardDraft) -> list[GameScores]:
    """The anchored scores of the games that have such a scale. The draft gets each player's profile over all games."""
    is_averaged = draft.method not in BY_WINS
    obstacles = [payoffs.why_unanchored() for payoffs in all_payoffs]
    if all(obstacles):
        obstacles = [payoffs.why_unanchored(rough=True) for payoffs in all_payoffs]
        if not all(obstacles):
            draft.notes.append(
                "In no game are the anchors clearly apart, so the scores are rough, and their intervals too narrow. "
                "Play more matches."
            )
        elif is_averaged:
            reasons = [f"in {payoffs.game.title}, {why}" for payoffs, why in zip(all_payoffs, obstacles, strict=True)]
            raise InputError(
                f"unlike games can be averaged only on anchored scales, but {'; '.join(reasons[:3])}. Runs need "
                "anchors=[random,nash] and enough matches to tell those apart; or rank each by itself"
            )
    kept = []
    profiles = draft.details["profiles"] = {}
    for payoffs, obstacle in zip(all_payoffs, obstacles, strict=True):
        game = payoffs.game
        anchored = None if obstacle else payoffs.anchored()
        if anchored:
            kept.append(anchored)
        elif is_averaged:
            draft.notes.append(f"{game.title} has no anchored scale, and is left out of the mean: {obstacle}.")
        for name in sorted(payoffs.tallies):
            profiles.setdefault(name, {})[game.title] = {
                "score": anchored.estimate(name) if anchored else None,
                "payoff": payoffs.estimate(name),
                "matches": game.played[name],
                **cost_of(name, [game]),
            }
    return kept


def rank_by_payoffs(
    games: Sequence[GamePayoffs], all_scores: Sequence[GameScores], draft: LeaderboardDraft
) -> list[Standing]:
    """The standings by the draft's method. `all_scores` are the payoffs of the only game, or else anchored scores."""
    all_scores = _comparable_games(all_scores, draft.notes)
    means = MeanScores(all_scores)
    check_player_count(len(means.names), draft.notes)
    played = sum((scores.game.played for scores in all_scores), Counter[str]())
    for scores in all_scores:
        _note_unlike_treatment(scores.game, means.names, draft.notes)
    tests = draft.sequential_tests
    is_one_stopped_run = len(games) == len(games[0].sequential_tests) == len(tests) == 1
    difference = as_settled(tests[0], means.difference) if is_one_stopped_run else means.difference
    ranking = standings({name: means.rating(name) for name in means.names}, difference, played, tests)
    names = [standing["name"] for standing in ranking]
    if len(games) == 1 and (head_to_head := games[0].head_to_head(names)):
        add_cycles(head_to_head, "nash_average", draft)
        shares = alpha_ranker(head_to_head)(head_to_head.means())
        draft.details["alpha_rank"] = dict(zip(names, shares.tolist(), strict=True))
        if draft.method != "payoff":
            return rank_by_meta_game(head_to_head, played, draft)
    elif draft.method != "payoff":
        raise InputError(f"{draft.method} needs one game for two, in which all players met; use method=payoff")
    draft.details["scale"] = "anchored" if len(games) > 1 else "payoff"
    return ranking


def _comparable_games(all_scores: Sequence[GameScores], notes: list[str]) -> Sequence[GameScores]:
    """The games to average: all, unless fewer than two players have a score in all. Then, those that all finished."""
    anchors = {name for scores in all_scores for name in scores.game.anchors}
    entered = {name for scores in all_scores for name in scores.game.players} - anchors
    incomplete = sorted(name for name in entered if any(name not in scores.tallies for scores in all_scores))
    for name in incomplete:
        lacking = [scores.game.title for scores in all_scores if name not in scores.tallies]
        notes.append(f"{name} finished no match of {'; '.join(lacking)}.")
    if incomplete:
        shared = [scores for scores in all_scores if entered <= scores.tallies.keys()]
        fate = "Such a player is not ranked."
        if len(entered) - len(incomplete) < 2 and shared:
            all_scores = shared
            titles = "; ".join(scores.game.title for scores in shared)
            fate = f"So the mean is over only {titles}, which may flatter them."
        notes.append(f"{fate} More matches, or a higher llm.max_tokens, may help.")
    if unranked := sorted(name for name in anchors if any(name not in scores.tallies for scores in all_scores)):
        notes.append(f"The anchors {', '.join(unranked)} aren't in every game, so they have no rank.")
    return all_scores


def _note_unlike_treatment(game: GamePayoffs, names: Sequence[str], notes: list[str]) -> None:
    opponents = {name: game.opponents_of(name) for name in names}
    is_round_robin = len({met ^ {name} for name, met in opponents.items()}) == 1
    if len(set(opponents.values())) > 1 and not is_round_robin:
        notes.append(f"In {game.title} the players met different opponents, so their payoffs may not be comparable.")
    if len({game.seats_of(name) for name in names}) > 1:
        notes.append(f"In {game.title} the players had different seats, so a gap may be the seat's doing.")
