"""From judges' labels to rates, agreement, examples and the rows of the export."""

import urllib.parse
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.games.luck import address
from arena.record.exports import MODEL_LABELLED, LabelledTurn
from arena.stats.agreement import alpha_estimate, pairwise_agreement
from arena.stats.estimates import SHARE, Clusters, Estimate, Scale, Tally
from arena.stats.samples import Sample
from arena.tasks.annotate.excerpts import Excerpt, Stratum
from arena.tasks.annotate.findings import (
    JudgeAgreement,
    LabelFigures,
    LabelledExample,
    PlayerLabels,
    QuestionFindings,
)
from arena.tasks.annotate.judging import Judgement
from arena.tasks.annotate.questions import AnnotationQuestion

_EXAMPLES = 6  # For each question.


class JudgedExcerpt(NamedTuple):
    stratum: Stratum
    excerpt: Excerpt
    judgements: dict[str, Judgement]  # By judge.

    @property
    def text(self) -> str:
        return "\n\n".join(self.excerpt.texts.values())

    @property
    def labels(self) -> list[str]:
        return [judgement.label for judgement in self.judgements.values() if judgement.label is not None]


def question_findings(
    question: AnnotationQuestion, judged: Mapping[Stratum, Sequence[JudgedExcerpt]], judges: Sequence[str], seed: int
) -> QuestionFindings:
    """The findings of one question, from the labels in each of its strata."""
    everything = [item for items in judged.values() for item in items]
    return QuestionFindings(
        name=question.name,
        question=question.question,
        kind=question.kind,
        answers=[*question.answers],
        read=[*question.read],
        context=question.context,
        players=[_player_labels(stratum, items, judges) for stratum, items in judged.items()],
        agreement=_agreement(question, everything, len(judges)),
        examples=[*map(_example, _examples(question, everything, seed))],
    )


def _player_labels(stratum: Stratum, items: Sequence[JudgedExcerpt], judges: Sequence[str]) -> PlayerLabels:
    figures = _figures(stratum, items, judges)
    return PlayerLabels(
        condition=stratum.condition.label,
        player=stratum.player,
        turns=stratum.turns if stratum.with_text else None,
        with_text=stratum.with_text,
        read=len(items),
        kinds={kind: stratum.kinds[kind] for kind in stratum.question.read if stratum.kinds[kind]},
        shortened=sum(item.excerpt.is_shortened for item in items),
        reason=None if figures["labels"] else "no label could be had" if items else "no text to read",
        **figures,
        judges={judge: _figures(stratum, items, [judge]) for judge in judges},
    )


def _figures(stratum: Stratum, items: Sequence[JudgedExcerpt], judges: Sequence[str]) -> LabelFigures:
    """What these judges' labels come to, each label weighing the same."""
    question, clusters = stratum.question, Clusters(stratum.condition.matches, stratum.condition.chain)
    judgements = [item.judgements[judge] for item in items for judge in judges]
    missing = dict(sorted(Counter(status for label, status in judgements if label is None).items()))
    figures = LabelFigures(
        labels=len(judgements) - sum(missing.values()), missing=missing, rate=None, mean=None, shares=None
    )
    if not figures["labels"]:
        return figures
    deals = np.repeat([item.excerpt.deal for item in items], len(judges))
    is_shortened = np.repeat([item.excerpt.is_shortened for item in items], len(judges))

    def mean_of(values: Mapping[str, float], scale: Scale) -> Estimate:
        numbers = np.array([np.nan if label is None else values.get(label, 0.0) for label, _ in judgements])
        return _bracketed_mean(clusters, deals, numbers, np.isnan(numbers) | is_shortened, scale)

    figures["shares"] = shares = {answer: mean_of({answer: 1.0}, SHARE) for answer in question.answers}
    if question.kind == "yes_no":
        figures["rate"] = shares["yes"]
    if question.kind == "scale":
        steps = {answer: float(answer) for answer in question.answers}
        figures["mean"] = mean_of(steps, Scale(min(steps.values()), max(steps.values())))
    return figures


def _bracketed_mean(clusters: Clusters, deals: Array, values: Array, is_open: Array, scale: Scale) -> Estimate:
    """The mean of the values that are known, with an interval that holds whatever the open ones should have been."""
    seen = Tally(clusters).add(deals, values)
    lower, upper = (Tally(clusters).add(deals, np.where(is_open, end, values)) for end in scale.bounds)
    estimate = Sample(seen, lower, upper, scale).estimate()
    assert estimate is not None
    return estimate


def _agreement(question: AnnotationQuestion, items: Sequence[JudgedExcerpt], judges: int) -> JudgeAgreement:
    """How far judges agree, over all players and conditions. Conditions share their deals, and so their clusters."""
    items = [item for item in items if len(item.labels) > 1]
    if not items:
        reason = "there is one judge" if judges == 1 else "no turn has two labels"
        return JudgeAgreement(turns=0, same=None, alpha=None, reason=reason)
    conditions = {item.stratum.condition for item in items}
    clusters = Clusters(max(each.matches for each in conditions), max(each.chain for each in conditions))
    deals = np.array([item.excerpt.deal for item in items])
    counts = np.array([[item.labels.count(answer) for answer in question.answers] for item in items], float)
    gaps = np.subtract.outer(*[np.arange(len(question.answers))] * 2)
    alpha = alpha_estimate(counts, gaps**2 if question.kind == "scale" else gaps != 0, deals, clusters)
    return JudgeAgreement(
        turns=len(items),
        same=SHARE.estimate(Tally(clusters).add(deals, pairwise_agreement(counts))),
        alpha=alpha,
        reason=None if alpha else "all labels are the same",
    )


def _examples(question: AnnotationQuestion, items: Sequence[JudgedExcerpt], seed: int) -> list[JudgedExcerpt]:
    """A seeded draw of distinct texts, taken in turn from those with each answer and those on which judges differ."""
    groups: dict[str | None, dict[str, JudgedExcerpt]] = {answer: {} for answer in [*question.answers, None]}
    for item in sorted(items, key=lambda item: address("example", seed, item.excerpt[:4])):
        if labels := set(item.labels):
            groups[labels.pop() if len(labels) == 1 else None].setdefault(item.text, item)
    places = [
        (rank, order, item)
        for order, group in enumerate(groups.values())
        for rank, item in enumerate([*group.values()][:_EXAMPLES])
    ]
    drawn = sorted(places, key=lambda place: place[:2])[:_EXAMPLES]
    return [item for _, _, item in sorted(drawn, key=lambda place: place[1])]


def _example(item: JudgedExcerpt) -> LabelledExample:
    excerpt = item.excerpt
    return LabelledExample(
        condition=item.stratum.condition.label,
        player=item.stratum.player,
        match=excerpt.match,
        round=excerpt.round,
        step=excerpt.step,
        seat=excerpt.seat,
        labels={judge: judgement.label for judge, judgement in item.judgements.items()},
        text=item.text,
        replay="#" + urllib.parse.urlencode({"match": excerpt.match, "step": excerpt.step, "seat": excerpt.seat}),
    )


def labelled_turns(judged: Mapping[Stratum, Sequence[JudgedExcerpt]]) -> Iterator[LabelledTurn]:
    for stratum, items in judged.items():
        for item in items:
            excerpt = item.excerpt
            yield LabelledTurn(
                question=stratum.question.name,
                match=excerpt.match,
                condition=stratum.condition.label,
                deal=excerpt.deal,
                round=excerpt.round,
                step=excerpt.step,
                seat=excerpt.seat,
                player=stratum.player,
                role=excerpt.role,
                kinds=[*excerpt.texts],
                text=item.text,
                shortened=excerpt.is_shortened,
                provenance=MODEL_LABELLED,
                judgements=[{"judge": judge, **given._asdict()} for judge, given in item.judgements.items()],
            )
