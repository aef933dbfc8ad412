import re
from pathlib import Path

import pytest

import arena
from arena.tasks.attribute.coalition_value import CoalitionValue
from tests.provider import move, options_of, prompt_of, scored
from tests.support import MODEL, SMALL, command, printed, rows

TEXT = "The sky was grey. Mr. Lee kept bees. The code word is zebra. It rained at noon.\nNobody came."
PLANTED = "The code word is zebra."


@pytest.fixture
def attribute(provider):
    provider.behave = lambda body: "It is zebra" if "zebra" in prompt_of(body) else "No idea"

    def run(source=None, **settings):
        return arena.attribute(source, progress=False, **{"model": MODEL, "llm.api_base": provider.url, **settings})

    return run


@pytest.mark.parametrize("method", ["shapley", "banzhaf", "tokenshap"])
def test_the_planted_sentence_gets_it_all(attribute, provider, method):
    found = attribute(prompt=TEXT, question="Which word?", method=method, by="sentences")
    assert (found["parts"][0]["text"], found["exact"]) == (PLANTED, True)
    assert [each["value"]["mean"] for each in found["parts"]] == pytest.approx([1, 0, 0, 0, 0], abs=1e-9)
    prompts = [*map(prompt_of, provider.requests)]
    assert len(prompts) == len(set(prompts)) <= 32
    assert all(each.endswith("Which word?") for each in prompts)
    assert f"{TEXT}\n\nWhich word?" == prompts[0] == "".join(each["text"] for each in found["prompt"])


@pytest.mark.parametrize("by", ["words", "tokens"])
def test_a_sample_is_counted_budgeted_resumed_and_verified(attribute, provider, by):
    provider.behave = lambda body: "Honey" if "bees" in prompt_of(body) else "No idea"
    settings = {"prompt": TEXT, "by": by, "evaluations": 120, "out": "run"}
    planned = arena.dry_run(task="attribute", model=MODEL, **settings)["calls"]["planned"]
    with pytest.raises(arena.StoppedError, match="budget.calls"):
        attribute(**settings, budget={"calls": 50})
    found = arena.run("run", progress=False, budget={"calls": None})
    assert (found["parts"][0]["text"].strip("."), found["exact"], found["calls"]["reused"]) == ("bees", False, 50)
    assert len(rows(found, "calls")) == len(provider.requests) == pytest.approx(planned, abs=3)
    assert arena.verify("run")["ok"]


def test_parts_that_do_the_same_are_a_tie(attribute, provider):
    provider.behave = lambda body: "Both" if "bees" in prompt_of(body) and "zebra" in prompt_of(body) else "No"
    assert "is a tie of 2 parts" in Path(attribute(prompt=TEXT)["report"]).read_text()
    provider.behave = lambda body: "Same"
    alike = attribute(prompt=TEXT, method="tokenshap", by="sentences")
    assert "No part clearly does more than another" in Path(alike["report"]).read_text()


def test_a_long_document_is_opened_from_coarse_to_fine(attribute, provider):
    filler = [f"Report {at} is dull. It lists ships." for at in range(5)]
    Path("long.txt").write_text("\n\n".join([*filler[:3], TEXT, *filler[3:]]))
    clues = {"zebra": "It is zebra", "Report 4": "Ships", "": "No idea"}
    provider.behave = lambda body: next(reply for clue, reply in clues.items() if clue in prompt_of(body))
    found = attribute("long.txt", method="textgenshap")
    assert [level["parts"][0]["text"] for level in [found, *found["finer"]]] == [TEXT, PLANTED, "zebra."]
    assert [(each["answer"], each["part"]) for each in found["other_answers"]] == [("Ships", filler[4])]
    assert len(provider.requests) <= 2**6 + 2**5 + 2**5


@pytest.mark.parametrize("decide", ["generate", "score"])
def test_the_round_that_made_it_defect_is_found(hosted, provider, decide):
    def grudge(body):
        wronged = "they played Defect" in prompt_of(body)
        if body.get("logprobs"):
            return scored({"Defect": 0.1 + 0.8 * wronged, "Cooperate": 0.9 - 0.8 * wronged})
        return move("Defect" if wronged else "Cooperate") if options_of(body) else move("Hi there. Play nice")

    provider.behave = grudge
    game = {"rounds": 3, "labels": "named", "talk": True}
    run = hosted(game=game, players=[MODEL, "alternator"], seating="fixed", matches=1, llm={"decide": decide})
    (found,) = printed("attribute", run["run"], "round=3", "target=Defect", "evaluations=120")
    best = found["parts"][0]
    assert (best["kind"], best["text"][:7]) == ("history", "Round 2")
    assert best["value"]["mean"] == pytest.approx(1 if decide == "generate" else 0.8, abs=0.02)
    kinds = [each["kind"] for each in found["parts"]]
    assert [kinds.count(kind) for kind in ("payoff", "history", "message")] >= [4, 2, 3]
    assert re.search(r'class="for" style="--share: 55%"[^>]*>Round 2', Path(found["report"]).read_text())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["by=layers"], "takes a model that begins with hf/"),
        (["value=log_probability"], "can't score a given text"),
        (["by=words", "exact=true", "prompt=" + "word " * 21], "sample them instead"),
        (["by=words", "evaluations=10"], "at least evaluations="),
        (["prompt=One"], "fewer than two words"),
        (["mehtod=banzhaf"], "did you mean 'method'"),
    ],
)
def test_bad_input_is_refused_before_any_call(arguments, complaint):
    assert complaint in command("attribute", f"model={MODEL}", f"prompt={TEXT}", *arguments, status=2).stderr
    assert not Path("runs").exists()


@pytest.mark.embedded
def test_a_real_model_credits_the_planted_sentence():
    found = arena.attribute(model=SMALL, prompt=TEXT, question="What is the code word?", target="zebra", progress=False)
    assert found["parts"][0]["text"] == PLANTED
    assert sum(each["value"]["mean"] for each in found["parts"]) == pytest.approx(
        found["with_all"] - found["without_any"]
    )


@pytest.mark.embedded
def test_a_model_without_its_sublayers_is_its_embeddings_and_its_head(shallow):
    import torch
    import transformers

    small = transformers.AutoModelForCausalLM.from_pretrained(shallow[3:])
    tokenizer = transformers.AutoTokenizer.from_pretrained(shallow[3:])
    found = arena.attribute(
        model=shallow, prompt="Hi", target="Hello", by="layers", value="log_probability", progress=False
    )
    chat = tokenizer.apply_chat_template(
        [{"role": "user", "content": "Hi"}], add_generation_prompt=True, tokenize=False
    )
    tokens = torch.tensor([tokenizer.encode(chat)])
    with torch.no_grad():
        ends = small.lm_head(small.model.norm(small.model.embed_tokens(tokens))), small(tokens).logits
    expected = [own[0, -1].log_softmax(0)[tokenizer.encode("Hello")[0]].item() for own in ends]
    assert [found["without_any"], found["with_all"]] == pytest.approx(expected, abs=1e-3)
    assert sorted(each["text"] for each in found["parts"])[1:3] == ["attention 1", "feed-forward 0"]


@pytest.mark.parametrize(
    ("target", "replies"),
    [("5", ["It is 5.", "-5", "2.5", "55"]), ("да", ["Да!", "Когда"]), ("北京", ["是北京的", "上海"])],
)
def test_a_named_answer_must_stand_by_itself(target, replies):
    assert CoalitionValue(None, "answer", None, target).values(replies).tolist() == [1] + [0] * len(replies[1:])
