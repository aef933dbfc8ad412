import json
import math
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.solvers.learning import self_play
from tests.provider import move, prompt_of
from tests.support import MODEL, SMALL, command, rows, thorough

P = np.array([[0.5, 0.65, 0.4], [0.35, 0.5, 0.75], [0.6, 0.25, 0.5]])
CYCLE = ",a,b,c\n" + "".join(f"{name},{','.join(map(str, row))}\n" for name, row in zip("abc", P, strict=True))
START, UNIFORM = [np.log([0.5, 0.3, 0.2])], [np.log([1 / 3] * 3)]
SPLIT = "count,group,ranking\n80,most,red>blue\n20,few,blue>red"


def tables(policies):
    return [P[None]]


def trained(text, model=None, **settings):
    Path("liked.csv").write_text(text)
    return arena.train(model, preferences="liked.csv", progress=False, **settings)["results"]


def shares(result, key="policy"):
    return [*result[key][0]["probabilities"].values()]


def test_the_worked_steps():
    assert np.exp(self_play.self_play(tables, START, 1)[0].reached()) == pytest.approx(
        [0.512497, 0.292502, 0.195001], abs=1e-6
    )
    assert np.exp(self_play.nash_md(tables, START, UNIFORM, 1, 0.1)[0].reached()) == pytest.approx(
        [0.495013, 0.299088, 0.205899], abs=1e-6
    )
    for strength, expected in ((1, [0.8, 0.2]), (2, [2 / 3, 1 / 3])):
        assert np.exp(
            self_play.spin([np.log([0.5, 0.5])], [np.array([0.8, 0.2])], strength)[0].reached()
        ) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"tau": 0.1}, [0.439365, 0.322488, 0.238147]),
        ({"tau": 1}, [0.340210, 0.343067, 0.316724]),
        ({"tau": 0.1, "rate": 1, "rounds": 500}, [0.441139, 0.327671, 0.231189]),
    ],
)
def test_nash_md_reaches_its_regularised_equilibrium(settings, expected):
    assert shares(trained(CYCLE, method="nash_md", **settings)[0]) == pytest.approx(expected, abs=1e-4)


def test_on_a_cycle_the_mean_policies_near_the_lottery_and_the_reward_model_stays_exploitable():
    (spo,) = trained(CYCLE, method="spo", rate=0.05, rounds=20_000)
    assert shares(spo) == pytest.approx([0.5, 0.2, 0.3], abs=0.001)
    assert np.abs(np.subtract(shares(spo, "last_policy"), [0.5, 0.2, 0.3])).max() > 0.15
    found = {each["method"]: each["distance"] for each in trained(CYCLE, rounds=2000)}
    assert max(found[key] for key in ("spo", "sppo", "dno", "spin")) < 0.005 < 0.09 < found["bradley_terry"]


def test_maxmin_serves_the_minority():
    found = {each["method"]: each["welfare"]["few"] for each in trained(SPLIT, rounds=5, beta=1)}
    assert (found["bradley_terry"], found["maxmin"]) == pytest.approx((0.2, 0.5), abs=1e-4)


def test_self_play_solves_kuhn_poker():
    (found,) = arena.train(game="kuhn_poker", method="spo", rounds=600, rate=8, progress=False)["results"]
    assert (found["history"][0]["distance"], found["distance"] < 0.03) == (pytest.approx(11 / 12), True)


@pytest.mark.parametrize("method", ["nash_md", "sppo", "dno", "spin"])
def test_each_loss_is_least_at_its_exact_step(method):
    import torch
    from scipy.optimize import minimize

    from arena.tasks.train.losses import LOSSES, Target

    data, start = np.array([0.1, 0.2, 0.7]), torch.tensor(START[0])
    others = {"nash_md": self_play.nash_md(tables, START, UNIFORM, 1, 0.1), "spin": self_play.spin(START, [data], 2)}
    (aim,) = others.get(method, self_play.self_play(tables, START, 1))
    target = Target(torch.tensor(aim.anchor), torch.tensor(aim.rewards), aim.rate, torch.tensor(data))

    def loss(logits):
        policy = torch.tensor(logits).log_softmax(0)
        return LOSSES[method](policy, policy - start, target).item()

    best = self_play.normalised(minimize(loss, np.zeros(3), tol=1e-10).x)
    assert np.exp(best) == pytest.approx(np.exp(aim.reached()), abs=1e-4)
    assert method != "spin" or loss(START[0]) == pytest.approx(math.log(2))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([MODEL, "game=weighted_rps"], "takes a model that begins with hf/"),
        ([SMALL], "say what to learn from"),
        ([SMALL, "game=werewolf"], "information sets can all be listed"),
        ([SMALL, f"judges=[{MODEL}]"], "give prompts=FILE"),
        (["preferences=liked.csv"], "line 2: the shares of 'a' and 'b' against each other don't add up"),
    ],
)
def test_bad_input_is_refused_at_once(arguments, complaint):
    Path("liked.csv").write_text(CYCLE.replace("0.65", "0.95"))
    assert complaint in command("train", *arguments, status=2).stderr
    assert not Path("runs").exists()


QUICK = {"rounds": 2, "steps": 3, "layers": 1, "learning_rate": 0.001, "prompt": "Name a colour."}


@pytest.mark.embedded
@pytest.mark.parametrize("method", self_play.METHODS)
def test_a_few_real_steps_of_each_loss_go_the_right_way(method, shallow):
    text = "count,group,ranking\n80,most,red>blue>grey\n20,few,grey>red>blue"
    (found,) = trained(text, SMALL if method == "sppo" else shallow, method=method, **QUICK)
    first, last = (found[key][0]["probabilities"] for key in ("first_policy", "policy"))
    assert last["blue"] < first["blue"] - 0.01


@pytest.mark.embedded
@thorough
def test_it_resumes_keeps_its_checkpoint_past_a_bad_loss_and_plays(shallow):
    usual = {
        "game": "matching_pennies",
        "game.labels": "named",
        "method": "spin",
        "steps": 2,
        "layers": 1,
        "progress": False,
    }
    whole = arena.train(shallow, **usual, rounds=2)
    arena.train(shallow, **usual, rounds=1, out="parts")
    kept = Path("parts/checkpoint.pt").read_bytes()
    with pytest.raises(arena.StoppedError, match="not finite in round 2. The checkpoint of round 1 is kept"):
        arena.run("parts", rounds=2, learning_rate=1e30, progress=False)
    assert Path("parts/checkpoint.pt").read_bytes() == kept
    with pytest.raises(arena.InputError, match="was made with method"):
        arena.run("parts", method="dno")
    (found,) = arena.run("parts", learning_rate=0.0003, progress=False)["results"]
    assert found == whole["results"][0]
    (audit,) = arena.audit("matching_pennies", "hf/./parts", game={"labels": "named"}, progress=False)
    before, after = (min(shares(found, key)) for key in ("first_policy", "policy"))
    heard = min(rows(audit, "calls")[0]["probabilities"]) / sum(rows(audit, "calls")[0]["probabilities"])
    assert math.log(heard) == pytest.approx(math.log(after), abs=1e-3) != math.log(before)


@pytest.mark.embedded
@pytest.mark.parametrize("source", ["judges", "function", "pairs", "demonstrations"])
def test_other_sources_train_a_real_model(source, provider, shallow):
    def shorter(body):
        first, second = (json.loads(line[9:]) for line in prompt_of(body).split("\n") if line.startswith("Reply "))
        return move("AB"[len(first) > len(second)])

    provider.behave = shorter
    Path("rows.jsonl").write_text(json.dumps({"prompt": "Hi", "chosen": "Yo", "rejected": "Hello"}))
    given = {
        "judges": {"judges": [MODEL], "prompt": "Hi"},
        "function": {"preferences": lambda prompt, a, b: len(a) < len(b), "prompts": ["Hi"]},
        "pairs": {"preferences": "rows.jsonl", "method": "dno"},
        "demonstrations": {"demonstrations": "rows.jsonl"},
    }[source] | {"rounds": 1, "steps": 2, "layers": 1, "samples": 3, "llm": {"api_base": provider.url, "max_tokens": 4}}
    planned = arena.dry_run(task="train", model=shallow, **given)["calls"]["planned"]
    (found,) = arena.train(shallow, **given, progress=False)["results"]
    assert len(provider.requests) <= planned == 12 * (source == "judges")
    if source == "pairs":
        assert shares(found)[0] > shares(found, "first_policy")[0] == pytest.approx(0.5)
    else:
        assert found["history"][0]["loss"] < (math.log(2) if source == "demonstrations" else 0)
