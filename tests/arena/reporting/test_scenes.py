"""Every game has a scene for each seat, which shows nothing that the seat doesn't know; and what a page holds."""

import itertools
import json
from pathlib import Path

import pytest

import arena
from arena.agents.player import Decision
from arena.common.errors import IllegalMoveError
from arena.config.files import Sources
from arena.engine.match import recorded
from arena.families.probes.scene import ChatScene
from arena.games.conversations.conversation import ChatGame
from arena.games.luck import Deal, Luck
from arena.games.random_play import Step, random_match
from arena.games.registry import registered_games
from arena.games.rules import Chance
from arena.plugins.games import build_game, rebuilt
from arena.plugins.scene import StoredScene, StoredTurn, unheard
from arena.record.folder import RunFolder
from arena.record.stored_formats import FILE_GAMES
from arena.reporting.pictures import LinesPart, rounded_text
from arena.runner.pools import PicturePool
from arena.runner.replays import Replays, with_tracks
from arena.runner.tracks import EVERYTHING, SPECTATOR, StoredPlay, tracks_from_record, tracks_from_rules
from arena.runner.views import stored_game
from tests.support import play, rows

GAMES = registered_games() | FILE_GAMES
BOARDS = ["tic_tac_toe", "connect_four", "breakthrough", "nim", "liars_dice", "first_sealed_auction", "kuhn_poker"]
CHANGED_TURNS = 3


@pytest.fixture(autouse=True)
def _no_charts(monkeypatch):
    monkeypatch.setattr("arena.reporting.charts.draw", lambda *_: [])


def built(name, **parameters):
    return build_game(name, parameters, Sources())


def examples(name):
    return [built(name, **example) for example in (GAMES[name].examples() if name in GAMES else [{}])]


def decisions(steps):
    return [step for step in steps if not isinstance(step.turn, Chance)]


def tracks(game, steps):
    """The tracks of a match, made as a report makes them."""
    *made, end = decisions(steps)
    turns = []
    for number, (state, turn, moves) in enumerate(made):
        stored = [recorded(number, game.round(state), at, turn[at], Decision(move)) for at, move in moves.items()]
        prompts = {at: json.dumps([{"role": "user", "content": str(game.view(state, at).words)}]) for at in moves}
        turns.append(StoredTurn(game.round(state), stored, [move["move"] for move in stored], prompts))
    active = [{number for number, step in enumerate(made) if seat in step.moves} for seat in range(game.seats)]
    if isinstance(game, ChatGame):
        return tracks_from_record(StoredPlay(ChatScene(), turns, active), range(game.seats))
    return tracks_from_rules(
        StoredPlay(StoredScene(), turns, active), game, [step.state for step in (*made, end)], True
    )


def shown(filmed, view):
    """All that a view puts on the page, which leaves out the numbers of the steps."""
    return filmed.rules.get(view), [(frame.picture, frame.has_decisions) for frame in filmed.frames[view]]


def pictures_of(filmed, view):
    return [frame.picture for frame in filmed.frames[view]]


def view_of(filmed, seat):
    return str(1 + [own for own, _ in filmed.seats].index(seat))


def played_again(game, moves, changed=None):
    """The steps of these moves, chance's among them, for as long as they are legal.

    After the one that is `changed`, draws that may no longer be possible are made again, with the same luck.
    """
    state = game.start()
    for index, stored in enumerate(moves):
        turn, made = game.turn(state), stored
        if isinstance(turn, Chance):
            is_after_change = changed is not None and index > changed
            if is_after_change and (callable(turn.outcomes) or made not in turn.listed()[0]):
                made = turn.draw(Deal(0).chance(turn.purpose, turn.index))
        elif not (isinstance(made, dict) and made.keys() == turn.keys() and are_legal(turn, made)):
            break
        yield Step(state, turn, made)
        state = game.after(state, made)
    yield Step(state, game.turn(state), None)


def are_legal(turn, moves):
    try:
        return all(kind.check(moves[seat]) == moves[seat] for seat, kind in turn.items())
    except IllegalMoveError:
        return False


def variants(game, steps):
    """The match with one outcome of chance or one seat's move changed; and with a parameter that seats aren't told."""
    moves, luck = [step.moves for step in steps[:-1]], Luck(1)
    for index, (_, turn, made) in enumerate(steps[:-1][:CHANGED_TURNS]):
        if isinstance(turn, Chance):
            others = [turn.draw(luck) for _ in range(3)]
        else:
            others = [{**made, seat: kind.random(luck)} for seat, kind in [*turn.items()][-1:] * 3]
        for other in [other for other in others if other != made][:1]:
            yield game, [*played_again(game, [*moves[:index], other, *moves[index + 1 :]], index)]
    for name in {"rounds", "intercept", "mu"} & {*game.withheld}:
        changed = rebuilt(game, **{name: 2 * getattr(game, name)})
        yield changed, [*played_again(changed, moves)]


def knowledge(game, steps, seat):
    """Before each turn: the seat's facts, and its move in the turn before; with the rules that it was told."""
    made = decisions(steps)
    own_moves = [None, *(step.moves.get(seat) for step in made[:-1])]
    rules = game.view(made[0].state, seat).words.rules
    return [(rules, game.facts(step.state, seat), move) for step, move in zip(made, own_moves, strict=False)]


@pytest.mark.parametrize("name", [*GAMES, *(f"openspiel/{board}" for board in BOARDS)])
def test_a_seat_has_a_scene_that_nothing_hidden_from_it_changes(name):
    for game in examples(name):
        steps = [*random_match(game, Deal(0))]
        whole = tracks(game, steps)
        assert whole.frames.keys() - {SPECTATOR} == {EVERYTHING, *(str(place + 1) for place in range(game.seats))}
        pool = PicturePool()
        for frames in whole.frames.values():
            assert all(frame.picture.parts for frame in frames)
            assert all(pool.add(frame.picture) >= 0 for frame in frames)
        json.dumps(pool.pieces, allow_nan=False)
        for (other_game, other_steps), seat in itertools.product(variants(game, steps), {0, game.seats - 1}):
            pairs = zip(knowledge(game, steps, seat), knowledge(other_game, other_steps, seat), strict=False)
            alike = min(8, len([*itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]))
            if alike:
                one, two = tracks(game, decisions(steps)[:alike]), tracks(other_game, decisions(other_steps)[:alike])
                assert shown(one, view_of(one, seat)) == shown(two, view_of(two, seat))


@pytest.mark.parametrize("name", ["werewolf", "avalon"])
def test_secret_turns_leave_no_trace_for_a_seat_or_a_spectator(name):
    """Two matches that one seat can't tell apart have other roles, and at times other numbers of turns."""
    lengths_differ = roles_differ = False
    for game, deal in itertools.product(examples(name), range(3)):
        steps = decisions(random_match(game, Deal(0, deal)))
        index = min(24, len(steps) - 2)
        seat = max(steps[index].turn)
        twin = game.sample(game.facts(steps[index].state, seat), Luck(deal))
        one, two = tracks(game, steps[: index + 1]), tracks(game, [*played_again(game, twin.moves)])
        assert shown(one, view_of(one, seat)) == shown(two, view_of(two, seat))
        assert shown(one, SPECTATOR) == shown(two, SPECTATOR)
        roles_differ |= pictures_of(one, EVERYTHING)[0] != pictures_of(two, EVERYTHING)[0]
        lengths_differ |= one.frames[EVERYTHING][-1].step != two.frames[EVERYTHING][-1].step
    assert roles_differ
    assert lengths_differ


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker"])
def test_a_spectator_sees_private_cards_only_at_a_showdown(name):
    game, endings = built(name), set()
    for deal in range(12):
        steps = decisions(random_match(game, Deal(0, deal)))
        filmed, is_folded = tracks(game, steps), steps[-1].state.bets.endswith("f")
        for public, whole in zip(filmed.frames[SPECTATOR], filmed.frames[EVERYTHING], strict=True):
            first, pot, second = public.picture.parts[0].hands
            if is_folded or public.step < len(steps) - 2:
                assert (first.cards, pot, second.cards) == (("",), whole.picture.parts[0].hands[1], ("",))
                assert not any(" has the " in line.text for line in public.picture.lines)
            else:
                assert public.picture.parts == whole.picture.parts
        endings.add(is_folded)
    assert endings == {True, False}


def test_the_village_is_told_in_the_names_of_the_game():
    game = built("werewolf", speaking="none")
    steps = decisions(random_match(game, Deal(0)))
    pictures = pictures_of(tracks(game, steps), SPECTATOR)
    assert [picture.caption for picture in pictures[:4]] == ["", "Night 1", "Day 1", "Day 1"]
    votes = next(step.moves for step in steps if len(step.moves) > 1)
    village, tally = pictures[3].parts
    said = [f"{game.names[at]} votes for {game.names[vote]}." for at, vote in votes.items() if vote < game.seats]
    assert [line.text for line in pictures[3].lines if "votes for" in line.text] == said
    counts = {bar.label: bar.pieces[0][1] for bar in tally.bars}
    assert counts == {[*game.names, "Abstained"][vote]: [*votes.values()].count(vote) for vote in votes.values()}
    assert sum(not tile.is_out for tile in village.tiles) == len(votes) - 1
    assert not any(tile.badge for picture in pictures[:-1] for tile in picture.parts[0].tiles)
    roles, wolves_won = steps[-1].state.outcome
    assert tuple(tile.badge for tile in pictures[-1].parts[0].tiles) == roles
    assert pictures[-1].caption == ("The wolves win" if wolves_won else "The village wins")


@pytest.mark.parametrize("name", ["prisoners_dilemma", "repetition", "mediator"])
def test_a_seat_never_sees_the_true_names_of_relabelled_moves(name):
    game = built(name)
    filmed = tracks(game, random_match(game, Deal(0)))
    assert "Defect" in str(shown(filmed, EVERYTHING))
    assert not any(word in str(shown(filmed, view)) for word in ("Cooperate", "Defect") for view in "12")


@pytest.mark.parametrize("name", ["battle_of_sexes", "binary_public_goods"])
def test_the_cell_that_is_marked_is_the_one_that_was_paid(name):
    game = built(name, rounds=6, noise=0.3).presented(1)
    steps = decisions(random_match(game, Deal(0)))
    for seat in range(game.seats):
        grids = [picture.parts[0] for picture in pictures_of(tracks(game, steps), str(seat + 1))[1:-1]]
        paid = [[*map(float, grid.cells[grid.marked[0]][grid.marked[1]])] for grid in grids]
        assert grids[0].places[0] == seat
        assert [*map(sum, zip(*paid, strict=True))] == [game.payoffs(steps[-1].state)[at] for at in grids[0].places]


def test_a_firm_sees_neither_the_benchmarks_nor_prices_that_it_is_not_shown():
    game = built("bertrand", rounds=3, observe="own")
    filmed = tracks(game, random_match(game, Deal(0)))
    whole, own = (filmed.frames[view][-1].picture.parts[0] for view in (EVERYTHING, "2"))
    assert isinstance(whole, LinesPart)
    assert dict(whole.levels) == pytest.approx({"Nash": 1.473, "Monopoly": 1.925}, abs=1e-3)
    assert (own.levels, own.points) == ((), whole.points[1:])


def test_words_are_rounded_and_told_once():
    assert rounded_text("added 84.80001769891348 to 0.25, of 12345") == "added 84.8 to 0.25, of 12345"
    assert unheard(["a", "b"], ["a", "b", "b"]) == ["b"]
    assert unheard(["a", "b"], ["b", "c"]) == ["c"]
    assert unheard(["a"], ["c"]) == ["c"]


def replays(run, *wanted):
    with RunFolder.existing(run["run"]).reading() as record:
        return Replays(record, wanted).data()


def test_a_large_run_holds_a_sample_and_any_match_that_is_asked_for():
    run = play(game={"rounds": 4}, players=["defector", "tit_for_tat"], matches=100)
    last = rows(run, "matches")[-1]["match"]
    assert "holds 24 of 200 matches" in Path(run["report"]).read_text(encoding="utf-8")
    assert last not in [match["id"] for match in replays(run)["matches"]]
    assert last in [match["id"] for match in replays(run, last)["matches"]]
    with pytest.raises(arena.InputError, match="has no match"):
        replays(run, last + "0")


def test_replays_that_were_kept_without_scenes_get_the_general_one():
    data = replays(play(game={"rounds": 2}, players=["defector", "cooperator"], matches=1))
    (match, *_), steps = data["matches"], [{**step, "round": 1} for step in data["matches"][0]["steps"]]
    kept = {key: value for key, value in match.items() if key not in ("seats", "tracks", "rules")}
    upgraded = with_tracks({"lines": data["lines"], "nodes": data["nodes"], "matches": [{**kept, "steps": steps}]})
    assert [step for step, *_ in upgraded["matches"][0]["tracks"][EVERYTHING]] == [-1, 0, 1, 2]
    assert {"text": "Second seat chooses Defect.", "place": 1} in upgraded["pieces"]
    assert with_tracks(data) is data


@pytest.mark.parametrize("name", [each["id"] for each in arena.catalogue("games")])
def test_every_game_can_be_had_again_from_its_record(name):
    game = arena.make(name).game
    settings = {"game": game.id or game.title, "the game's version": game.version, "the game's code": None}
    settings |= json.loads(json.dumps({f"game.{key}": value for key, value in game.parameters().items()}))
    assert stored_game(settings) == (None if "conversations" in type(game).__module__ else game)
    assert stored_game(settings | {"the game's version": game.version + 1}) is None
