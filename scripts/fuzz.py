"""Feed a parser mutations of good input: python -m scripts.fuzz TARGET SECONDS [SEED].

A failure is any error but a refusal, or an input that takes more than two seconds of the processor. Each failure
with the shortest input yet of its kind is printed as a line of JSON, and the status is 1.
"""

import argparse
import contextlib
import functools
import json
import random
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from arena.agents.llm.modules import known_modules
from arena.agents.llm.tools.calculator import calculator
from arena.agents.scripted import scripted_players
from arena.common.errors import IllegalMoveError, InputError
from arena.config.files import Sources
from arena.config.presets import defaults, presets
from arena.families.consensus import questions
from arena.families.mechanisms import files as markets
from arena.families.personas import population as personas
from arena.formats import comparisons, play_sheet, preferences
from arena.formats.tables.file import TableFile
from arena.games import moves, parts
from arena.games.auctions.bids import Bid
from arena.games.bargaining.offers import ProposedBundle
from arena.games.conversations.conversation import Opinion
from arena.games.luck import Luck
from arena.games.replies import stated_fields
from arena.plugins.games import build_game
from arena.plugins.players import build_entrant

SLOW = 2
LONGEST = 60_000

Case = tuple[Callable[[str], object], str]  # A reader, and a text that it takes.

_PIECES = [
    *"\"'\\{}[]()<>,;:|\t\n #*&!%@`=+-~/._^?$0１²½٣é选İ\0\x0c\x85\xa0\u200b\u2028\ufeff😀",
    *("-1", "1e999", "1e-999", "nan", "inf", "1/0", "0.5", "1,5", "1,000", "9" * 20, "9" * 400, "9" * 5000),
    *("null", "true", "[]", "{}", '""', "\\ud800", "&a ", "*a", "!!int ", "? ", "```", "\n\n", "sep=;\n", "../"),
]


def _replies() -> Iterator[Case]:
    kinds = [
        moves.Choice(["J", "F"]),
        moves.Choice(["A", "Stag hunt", "合作", "1"]),
        moves.Number(0, 100),
        moves.Number(-5, 5, whole=True),
        moves.Menu.of([1.5, 2, 2.25]),
        moves.Speech(),
        moves.Prose(),
        parts.Division(10, ["Ann", "Bo"]),
        parts.Amounts(10, ["news", "art"]),
        parts.Subset(["Ann", "Bo", "Cy"], 2),
        parts.Bundle(["hat", "ball"], [2, 3]),
        ProposedBundle(["hat", "ball"], [2, 3]),
        Bid(0, 50),
        Opinion(0, 10),
    ]
    forms = [
        '{"move": VALUE}',
        "<think>If I play F, no.</think>```json\n{'reason': 'a {b}', move: VALUE,}\n```",
        "They might defect.\n\n**Final answer:** VALUE (because it pays)",
        "I choose VALUE or 3. Wait, I will play <move>VALUE</move> \\boxed{VALUE}",
        "所以我选择：VALUE。",
        "VALUE",
    ]
    for kind in kinds:
        value = json.dumps(kind.show(kind.random(Luck(0))), ensure_ascii=False)
        yield from ((kind.read, form.replace("VALUE", value)) for form in forms)
    yield stated_fields, '{"tool": "calculator", "arguments": {"expression": "1 + 2"}, notes: [a, b]}'


def _game(name: str, **parameters: Any) -> Callable[[str], object]:
    return lambda text: build_game(name, parameters, Sources(texts={name: text}))


def _nfg() -> Iterator[Case]:
    yield _game("a.nfg"), 'NFG 1 R "Title" { "A" "B" } { 2 2 }\n3 3 5 0 0 5 1/2 -1.5\n'
    yield _game("a.nfg"), 'NFG 1 D "" { "" "" "" } { 1 2 1 } "a \\"note\\""\n1 2 3 4 5 6e1\n'
    yield (
        _game("a.nfg"),
        'NFG 1 R "T" { "A" "B" }\n{ { "x" "y" }\n{ "l" "" } }\n""\n{\n{ "" 1, 2 }\n{ "o" 3/4, 0 }\n}\n1 2 0 1\n',
    )


def _efg() -> Iterator[Case]:
    yield _game("a.efg"), 'EFG 2 R "" { "A" }\np "" 1 1 "" { "l" "r" } 0\nt "" 1 "" { 1 }\nt "" 0\n'
    yield (
        _game("a.efg"),
        'EFG 2 R "Entry" { "A" "B" }\n"note"\nc "" 1 "" { "weak" 1/3 "strong" 2/3 } 3 "fee" { -1, 0 }\n'
        'p "n" 1 1 "first" { "out" "in" } 0\nt "" 1 "o" { 0, 2 }\np "" 2 1 "" { "fight" "share" } 0\n'
        't "" 2 "" { -1.5 2 }\nt "" 1\np "" 2 1 0\nt "" 2\nt "" 0\n',
    )


def _tables() -> Iterator[Case]:
    yield _game("a.csv"), ',Stag,Hare\nStag,"4,4","0,3"\nHare,"(3, 0)",3;3\n'
    yield _game("a.csv"), "Title\n;;L;R\nRow;U;1,2;3,4\n;D;5,6;7,8\n"
    yield _game("a.csv"), "move1,move2,payoff1,payoff2\na,x,1,2\na,y,3,4\nb,x,1/2,0\nb,y,$5,6\n"
    yield from ((_game("a.csv", single=each), "1,2\n3,4\n") for each in ("zero_sum", "symmetric"))
    yield _game("a.jsonl"), '["", "L", "R"]\n["U", [1, 2], "3,4"]\n["D", "5;6", [7, 8.5]]\n'
    yield from ((functools.partial(_read_table, reader), text) for reader, text in _readers_of_tables())


def _read_table(reader: Callable[[TableFile], object], text: str) -> object:
    return reader(TableFile(text))


def _readers_of_tables() -> Iterator[tuple[Callable[[TableFile], object], str]]:
    yield personas.read, "Survey,2024\nhobby,age\nchess,34\nrowing,n/a\nTotal,34\n"
    yield personas.read, '["You are a nurse.", "You are old; you are careful."]'
    yield questions.read, "question,A,B,answer\nWhich?,x,y,0\nAnd?,1,2,B\n"
    yield questions.read, '{"data": [{"question": "Q", "choices": {"text": ["x", "y"], "label": [1, 2]}, "answer": 2}]}'
    for length in (None, 2):
        play = functools.partial(play_sheet.read, seats=2, mapped={}, length=length)
        yield play, "round,player1,player2,answer1,answer2,points1,points2\n1,ann,bo,J,F,0,5\n2,ann,bo,F,F,1,1\n"
        yield play, "match,round,seat,player,move\n1,1,a,ann,J\n1,1,b,bo,F\n1,2,a,ann,J\n1,2,b,bo,J\n"
        yield play, "game_id;agent1_strategies;agent2_strategies\ng;['J', 'F'];['J', 'J']\n"
        yield (
            play,
            (
                "participant.code,pd.1.player.id_in_group,pd.1.player.choice,pd.1.subsession.round_number\na,1,J,1\nb,2,F,1\n"
            ),
        )
    for text in (
        "model_a,model_b,winner,judge,group\nx,y,model_a,j,g\ny,z,tie,k,h\nz,x,x,j,g\n",
        "a;b;wins_a;wins_b;ties\nx;y;3;1;0\ny;z;2;2;1\n",
        "white,black,result,count\nx,y,1-0,2\ny,z,1/2-1/2,3\n",
        "count,group,ranking\n60,town,a > b = c\n40,farms,b > c > a\n",
        "voter,rank1,rank2,third\n1,a,b,c\n2,b,,a\n",
        "name,a,b,c\nann,1,2,3\nbo,2nd,1st,-\n",
        "voter,candidate,rank\n1,a,1\n1,b,2\n2,b,1\n",
        "person,issue,choice\n1,cite,no\n2,cite,yes\n",
        "a,b,c\nb,c,a\nc,a,b\n",
        "# DATA TYPE: toi\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n2: {1,2}\n1: 2,1\n",
    ):
        for by_voter in (False, True):
            yield functools.partial(comparisons.votes, unit=None, groups=None, by_voter=by_voter), text
    yield preferences.table, ",a,b,c\na,0.5,0.65,40%\nb,0.35,-,0.75\nc,0.6,0.25,\n"
    yield preferences.has_pairs, "prompt,chosen,rejected\nHi,a,b\n"
    pairs = functools.partial(preferences.pairs, group=None)
    yield pairs, 'prompt,chosen,rejected,voter\nHi,"a, b",c,1\n'
    yield pairs, '{"chosen": [{"content": "Hi"}, {"content": "a"}], "rejected": [{"content": "b"}], "group": 1}\n'
    yield from ((preferences.prompts, text) for text in ("One.\nTwo, three.\n", "id,prompt\n1,Hi\n"))
    yield preferences.demonstrations, '```json\n[{"prompt": "Hi", "response": 3},\n{"input": "a", "output": "b"}]\n```'
    yield markets.ads, "advertiser,ad,bid,relevance\nAcme,Buy anvils,$1.50,0.4\n"
    yield markets.reviews, "item,review,synopsis,reviewer\np,Good,About cats,ann\np,Bad,,bo\n"
    yield markets.appraisals, '{"item": "A lamp", "tastes": "Likes brass", "value": 40}\n'


class _Enclosed(Sources):
    """A mutated name must neither run code nor open a file of the machine."""

    def locate(self, name: str) -> Path:
        if not (path := super().locate(name)).is_relative_to(Path.cwd()):
            raise InputError("it is outside the folder")
        return path

    def python(self, reference: str) -> NoReturn:
        raise InputError("nothing is imported")


def _players() -> Iterator[Case]:
    config = defaults()
    for name in (
        *(name + argument for name in scripted_players() for argument in ("", ":2")),
        *presets("player"),
        *(f"openai/gpt-4o-mini+{name}{argument}" for name in known_modules() for argument in ("", ":2")),
        *("human", "always:40/Accept", "exploit:runs/audit@nash", "q_learning:firms.jsonl", "mine.py:Player"),
        *("hf/./folder+cot+calculator", "hf/~/folder", "ollama_chat/llama3.2:1b+vote:3+solver+tools.py:look"),
    ):
        yield lambda text: build_entrant(text, config, _Enclosed()).family, name


def _calculated(text: str) -> None:
    try:
        calculator(text)
    except ValueError as error:
        if type(error) is not ValueError:  # A tool refuses with this very class.
            raise


def _calculator() -> Iterator[Case]:
    for text in (
        "(3 * 5 + 2) / 4 =",
        "2^10 % 7 // 2 − 1e3 × .5",
        "round(sqrt(2) ** -3, 4) + log(8, 2)",
        "max(1, min(2, 3), abs(-4)) ÷ exp(floor(2.5) - ceil(1/3))",
        "9 ** 99 * 9 ** 99 / 7 ** 300",
    ):
        yield _calculated, text


TARGETS = {each.__name__[1:]: each for each in (_replies, _nfg, _efg, _tables, _players, _calculator)}


def mutated(text: str, others: Sequence[str], dice: random.Random) -> str:
    for _ in range(dice.choice((1, 1, 2, 3, 6))):
        start, other = dice.randint(0, len(text)), dice.choice(others)
        end = start + dice.choice((0, 0, 1, 1, 2, 5, 20))
        at = dice.randint(0, len(other))
        piece = dice.choice(("", dice.choice(_PIECES), other[at : at + dice.randint(1, 30)], text[start:end] * 2))
        if dice.random() < 0.01:  # Long runs show what takes more than linear time.
            piece *= dice.choice((30, 1000, 20_000))
        text = (text[:start] + piece[:LONGEST] + text[end:] * (dice.random() > 0.03))[: 2 * LONGEST]
    return text


class _TooSlow(BaseException):
    """No handler in a reader catches this."""


def _interrupt(*_: object) -> NoReturn:
    raise _TooSlow


def failure(read: Callable[[str], object], text: str) -> str | None:
    """The kind of error, and where it arose."""
    signal.setitimer(signal.ITIMER_PROF, SLOW)
    try:
        with contextlib.suppress(InputError, IllegalMoveError):
            read(text)
    except (Exception, _TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [each for each in frames if "/lib/python" not in each.filename and each.name != "_interrupt"][-1]
        return f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("seconds", type=float)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    given = parser.parse_args()
    cases, dice = [*TARGETS[given.target]()], random.Random(given.seed)
    texts, shortest = [text for _, text in cases], dict[str, str]()
    signal.signal(signal.SIGPROF, _interrupt)
    tried, failed, end = 0, 0, time.monotonic() + given.seconds
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        while time.monotonic() < end:
            read, text = dice.choice(cases)
            tried, text = tried + 1, mutated(text, texts, dice)
            if kind := failure(read, text):
                failed += 1
                if kind not in shortest or len(text) < len(shortest[kind]):
                    shortest[kind] = text
                    print(json.dumps({"failure": kind, "input": text}), flush=True)
    print(f"{given.target}: {tried:,} inputs, {failed:,} failures of {len(shortest)} kinds", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
