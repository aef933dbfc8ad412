"""What is read without Hydra, for a quick start, is what Hydra would have read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.config.overrides import _parsed_by_hydra
from arena.config.plain_values import plain_values
from arena.config.presets import _composed, defaults
from tests.support import size

WORDS = ["true", "False", "NULL", "inf", "NaN", "infinity", "e5", "range", "0", "-0", "007", "1.50", "1e3", "1_0", "-3"]
ITEMS = (
    st.sampled_from(WORDS)
    | st.text("aeE019_./:+@-", min_size=1, max_size=5)
    | st.from_regex(r"[a-z][\w./:+@-]{0,9}", fullmatch=True)
)


@settings(max_examples=size(100, 400))
@given(st.lists(ITEMS, min_size=1, max_size=3), st.sampled_from(["{}", "[{}]", "[{}],[a]"]))
def test_plain_values_are_read_as_hydra_reads_them(items, form):
    text = form.format(",".join(items))
    if (values := plain_values(text)) is not None:
        assert repr(values) == repr(_parsed_by_hydra(text))


@pytest.mark.parametrize("text", ["[tit_for_tat,openai/gpt-5.4-mini+cot,always:C]", "1,10", "0.05", "true", "my.yaml"])
def test_usual_values_are_plain(text):
    assert repr(plain_values(text)) == repr(_parsed_by_hydra(text))


def test_the_defaults_are_those_that_hydra_composes():
    assert repr(defaults()) == repr(_composed(None))
