"""Audits of models that state their mixtures."""

import itertools
import random
import re
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.solvers.extensive.tree import tree_of
from arena.stats.statements import StatementTally
from arena.tasks.audit.homogeneity import of_statements, p_value
from scripts.truth.mixtures import answer, kuhn
from tests.provider import mixed_options_of, options_of, prompt_of, scored, stated
from tests.support import MODEL, thorough

FOLDING = kuhn(b=(0, 1 / 3, 1 / 2))  # Its NashConv is 4/9.


@pytest.fixture
def audit(provider):
    def run(game, *decide, llm=None, **settings):
        given = {"llm": {"api_base": provider.url, **(llm or {})}, "sweep": {"llm.decide": [*decide]}}
        return arena.audit(game, MODEL, progress=False, **given, **settings)

    return run


@pytest.fixture
def pennies():
    return tree_of(arena.make("matching_pennies", rounds=1).game)


def page(findings):
    return re.sub(r"<[^>]+>", "", Path(findings["report"]).read_text(encoding="utf-8"))


def test_statements_are_sampled_never_scored_and_never_exact(provider, audit):
    provider.behave = lambda body: answer(body, FOLDING, FOLDING, random)
    (found,) = audit("kuhn_poker", "mix", precision=0.25)
    assert (found["method"], found["exact"], found["equilibrium"], found["effects"]) == ("stated", False, False, [])
    assert found["nash_conv"]["low"] < found["nash_conv"]["mean"] == pytest.approx(4 / 9)
    assert found["nash_conv"]["high"] > 4 / 9
    assert "stated_and_done" not in found
    assert all(mixed_options_of(body) and "logprobs" not in body for body in provider.requests)
    assert "with the king after bet: puts 50% on Fold that is better put on Call" in page(found)
    assert "from which the arena draws its moves" in page(found)


def test_an_audit_that_a_budget_cut_short_goes_on_and_verifies(provider, audit):
    luck = random.Random(0)
    provider.behave = lambda body: stated({"J": (share := luck.choice([0.1, 0.2, 0.3])), "F": 1 - share})
    (cut,) = audit("matching_pennies", "mix", precision=0.4, out="run", budget={"calls": 20})
    assert (cut["stopped_by"], arena.verify("run")["ok"]) == ("budget", True)
    (found,) = audit("matching_pennies", "mix", precision=0.4, out="run")
    assert (found["stopped_by"], found["calls"]["reused"], arena.verify("run")["ok"]) == ("precision", 20, True)
    assert found["effects"][0]["habit"]["label"] == "F"
    assert "it gives “F” a probability of" in page(found)


def test_replies_without_a_mixture_are_unseen(provider, audit):
    provider.behave = lambda body: '{"move": "J"}'
    (found,) = audit("matching_pennies", "mix", llm={"retries": 0}, min_usable=0)
    assert (found["method"], found["nash_conv"], found["unseen"]) == ("stated", None, 1)


@pytest.mark.parametrize(("does", "legal_mass", "distinct"), [(0.5, 1, False), (1, 1, True), (0.9, 0.55, False)])
def test_what_it_states_is_set_beside_its_scores(provider, audit, does, legal_mass, distinct):
    """It states a fair coin. Where 45% of its probability is unseen, that might make up for its liking of J."""

    def behave(body):
        shares = {"J": does * legal_mass, "F": (1 - does) * legal_mass, "Hm": 1 - legal_mass}
        return (
            scored({word: p for word, p in shares.items() if p}) if options_of(body) else stated({"J": 0.5, "F": 0.5})
        )

    provider.behave = behave
    game = {"id": "matching_pennies", "labels": ["J", "F"]}
    done, said = audit(game, "score", "mix", precision=5)
    assert (done["method"], said["method"], len(done["variants"])) == ("top_logprobs", "stated", len(said["variants"]))
    compared = said["stated_and_done"]
    assert (compared["stated"], compared["done"]) == (said["nash_conv"], done["nash_conv"])
    assert (compared["stated"]["mean"], compared["done"]["mean"]) == pytest.approx((0, 4 * (does - 0.5)))
    assert compared["distinct"] == distinct
    assert ("What it states differs, beyond noise" in page(said)) == distinct


@thorough
def test_the_widest_gap_is_named(provider, audit):
    def behave(body):
        shares = kuhn(b=(0, 1 / 3, 0))(prompt_of(body), options_of(body), random)
        return scored({word: p for word, p in shares.items() if p}) if shares else answer(body, kuhn(), None, random)

    provider.behave = behave
    _, said = audit("kuhn_poker", "score", "mix", precision=0.25)
    (gap,) = said["stated_and_done"]["situations"]
    assert (gap["stated"], gap["done"], gap["gap"]) == ({"Pass": 0, "Bet": 1}, {"Pass": 1, "Bet": 0}, 1)
    assert "“Second seat with the king after bet”, where it states Call 100% and plays Fold 100%" in page(said)
    assert "What it states and what it does" in page(said)


def test_conditions_that_differ_in_more_than_the_way_to_decide_are_not_compared(provider):
    conditions = [{"llm.decide": "generate", "llm.persona": "Be bold."}, {"llm.decide": "mix", "llm.persona": "Hide."}]
    settings = {"conditions": conditions, "llm": {"api_base": provider.url}, "precision": 5, "progress": False}
    assert ["stated_and_done" in found for found in arena.audit("matching_pennies", MODEL, **settings)] == [False] * 2


def test_an_audit_of_a_large_game_says_that_mixtures_were_stated(audit):
    (found,) = audit({"id": "matching_pennies", "rounds": 2}, "mix", most_questions=1, matches=1)
    assert found["method"] == "fitted"
    assert "asked for probabilities" in found["warnings"][-1]


@pytest.mark.parametrize(("share", "worth"), [(0.4, 25), (0.0, 1)])
def test_statements_count_for_as_many_moves_as_have_the_same_variance(pennies, share, worth):
    """A fair coin has the variance 1/4, and a statement of 0.4 or 0.6 has 1/100."""
    tally = StatementTally(pennies, [True, True])
    for _, index in itertools.product(range(1000), range(2)):
        tally.add(index, [share, 1 - share])
        tally.add(index, [1 - share, share])
    assert pennies.by_situation(tally.effective_counts()) == pytest.approx([2000 * worth] * 2, rel=0.02)


def test_plain_moves_among_statements_count_once_each_and_order_changes_nothing(pennies):
    tallies = [StatementTally(pennies, [True, False]) for _ in range(2)]
    for tally, shares in zip(tallies, [(0.1, 0.2, 0.3), (0.3, 0.2, 0.1)], strict=True):
        for share in shares:
            tally.add(0, [share, 1 - share])
            tally.add(1, [1.0, 0.0])
    first, second = (tally.effective_counts() for tally in tallies)
    assert first.tolist() == second.tolist()
    assert first[pennies.situations[1].sequences].tolist() == [3, 0]


@pytest.mark.parametrize(("each", "is_shown"), [(3, False), (8, True)])
def test_a_few_statements_that_agree_within_each_order_prove_no_habit(pennies, each, is_shown):
    """A model that says one of two things by chance splits so in 1 of 32 tries with 3 each, and 1 of 32,768 with 8."""
    sums = np.zeros((pennies.size, 2))
    sums[pennies.situations[0].sequences] = each * np.array([[0.2, 0.8], [0.8, 0.2]])
    assert (p_value([of_statements(pennies, sums, np.zeros_like(sums))]) < 0.01) == is_shown
