import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from arena.calls import live, throttle
from arena.common.memory import SELDOM
from arena.families.markets import controls
from arena.runner import replays
from tests.forked import FEW_CONTROL_TRIALS, NO_CHARTS
from tests.provider import Provider
from tests.support import KEY, MODEL, ROOT, SMALL, play, size
from tests.thinking import ThinkingProvider

_QUICK = {"formats", "solvers"}
_WITHOUT_CHARTS = {"agents", "config", "families", "formats", "games", "plugins", "record", "runner", "stats", "tasks"}
_WITH_ALL_MYOPIC_TRIALS = {"test_released.py"}  # It compares whole results with stored ones.

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=size(30, 60),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    # Test workers that each spin up a thread for every core only get in each other's way.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    gc.set_threshold(SELDOM)  # A full collection walks every library that any test has imported.


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("embedded"):  # On one worker, so that the model is loaded once.
            item.add_marker(pytest.mark.xdist_group("embedded"))
    # With the quick tests of solvers and files last, no worker waits long for the others.
    items.sort(key=lambda item: bool(_QUICK & {*item.path.relative_to(ROOT).parts}))


def pytest_collection_finish():
    gc.freeze()  # What has been imported lasts, so no collection need walk it.


@pytest.fixture(autouse=True)
def _isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has its own working folder and state folder, and no real key with which to reach a real provider."""
    monkeypatch.chdir(tmp_path)
    state = tmp_path_factory.mktemp(f"{tmp_path.name}-state", numbered=False)  # To number it, all others are listed.
    monkeypatch.setenv("XDG_STATE_HOME", str(state))
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL"))]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _without_charts(request, monkeypatch):
    """Charts are most of a short run's time, and the tests of playing don't look at them unless so marked."""
    folders = set(request.path.relative_to(ROOT).parts)
    if folders & _WITHOUT_CHARTS and not request.node.get_closest_marker("charts"):
        monkeypatch.setattr("arena.reporting.charts.draw", lambda *_: [])
        monkeypatch.setenv(NO_CHARTS, "1")


@pytest.fixture(autouse=True)
def _few_replays(request, monkeypatch):
    """Every page gets replays, but only the tests of reporting look at more than the first."""
    if "reporting" not in request.path.relative_to(ROOT).parts:
        for limit in ("_MODELS", "_SCRIPTS"):
            monkeypatch.setattr(replays, limit, 2)


@pytest.fixture(autouse=True)
def _few_control_trials(request, monkeypatch):
    """The learners that serve as controls are most of a short market's time, and few tests look at what they earn."""
    if request.node.name == "test_calvanos_result":
        return
    monkeypatch.setattr(controls, "_MEMORYLESS_TRIALS", FEW_CONTROL_TRIALS)
    if request.path.name in _WITH_ALL_MYOPIC_TRIALS:
        controls.controls.cache_clear()
    else:
        monkeypatch.setattr(controls, "_MYOPIC_TRIALS", FEW_CONTROL_TRIALS)
        monkeypatch.setitem(controls._LIMITS, "max_periods", 10**5)


def _without_waits(monkeypatch):
    monkeypatch.setattr(throttle, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(live, "_STAGGER", 0.0)


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    _without_waits(monkeypatch)
    with Provider() as server:
        yield server


@pytest.fixture
def thinker(monkeypatch):
    """A provider whose models think."""
    for name in ("OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "OPENROUTER", "XAI", "MISTRAL"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    _without_waits(monkeypatch)
    with ThinkingProvider() as server:
        yield server


@pytest.fixture
def hosted(provider):
    """Plays a short run of the provider's model against tit for tat."""

    def run(llm=None, **settings):
        usual = {"players": [MODEL, "tit_for_tat"], "game": {"rounds": 2}, "matches": 2}
        return play(**{**usual, **settings}, llm={"api_base": provider.url, **(llm or {})})

    return run


@pytest.fixture(scope="session")
def shallow(tmp_path_factory):
    """The small model's first two layers: real enough to load, score and train, and ten times as quick."""
    import torch
    import transformers

    folder, name = tmp_path_factory.mktemp("two_layers"), SMALL.removeprefix("hf/")
    transformers.AutoModelForCausalLM.from_pretrained(name, num_hidden_layers=2, dtype=torch.float32).save_pretrained(
        folder
    )
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return f"hf/{folder}"
