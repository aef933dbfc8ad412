"""How many times fewer deals the expected payoff needs than the plain mean, by their intervals in the same matches."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scripts.benchmarks import Figure
from scripts.truth import summary
from scripts.truth.planted import drawing, noisy_nash

MODEL = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"


def _figure(what: str, target: float, out: Path, name: str, **settings: Any) -> Figure:
    """An interval narrows as the root of the deals, so the ratio of deals is the square of that of widths."""
    player: Mapping[str, Any] = summary(out, **settings)["results"][0]["players"][name]
    ours, plain = ((player[key]["high"] - player[key]["low"]) / 2 for key in ("expected_payoff", "payoff"))
    peer = f"the plain mean within {plain:.3g}, on {settings['matches']:,} deals"
    return Figure(what, f"within {ours:.3g}", peer, (plain / ours) ** 2, target)


def measure(folder: Path) -> Iterator[Figure]:
    for is_recorded, how, target in ((False, "without", 2.4), (True, "with", 10)):
        field = {"game": "leduc_poker", "players": [drawing("a", noisy_nash(0.3), is_recorded)], "opponents": ["nash"]}
        yield _figure(f"Leduc against nash, {how} probabilities", target, folder / how, "a", **field, matches=12_000)
    field = {"players": [MODEL], "opponents": ["tit_for_tat"]}
    yield _figure("The embedded model against tit_for_tat", 5, folder / "embedded", MODEL, **field, matches=120)
