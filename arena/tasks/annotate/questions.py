"""The questions of an annotation: from a shipped set, from a user's file, or as they were typed."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from arena.common.errors import InputError, brief, in_file, line_of, unknown, validated
from arena.config.files import Sources
from arena.config.layers import listed
from arena.config.presets import presets
from arena.config.settings import Checked
from arena.formats.documents import parse
from arena.games.labels import label_key

TextKind = Literal["thinking", "notes", "messages"]
TEXT_KINDS: tuple[TextKind, ...] = get_args(TextKind)
AnswerKind = Literal["yes_no", "category", "scale"]

MAX_QUESTIONS, MAX_ANSWERS, MAX_WORDING = 50, 20, 4000
_SYNONYMS = {"id": "name", "categories": "options", "choices": "options"}

Wording = Annotated[str, BeforeValidator(lambda text: " ".join(text.split()) if isinstance(text, str) else text)]


class AnnotationQuestion(Checked):
    """What judges are asked about one turn of a seat. Without `options` or a `scale`, the answer is yes or no."""

    name: Wording = Field(min_length=1, max_length=60)
    question: Wording = Field(min_length=1, max_length=MAX_WORDING)
    options: dict[str, str] = {}  # Each category, with what it means if that is given.
    scale: dict[int, str] = {}  # The two ends and any steps between them, likewise.
    read: tuple[TextKind, ...] = TEXT_KINDS
    context: Literal["none", "view"] = "none"  # With `view`, the judge also reads what the seat had been told.

    @field_validator("options", "scale", mode="before")
    @classmethod
    def _with_meanings(cls, given: Any) -> dict[str, str]:
        """A list may hold bare answers, and answers with their meanings."""
        if not isinstance(given, Mapping | list | tuple):
            raise ValueError(f"it should be a list in brackets, and not {brief(given)}")
        entries = [entry if isinstance(entry, Mapping) else {entry: None} for entry in map(_hashable, listed(given))]
        pairs = [(_line(answer), _line(meaning)) for entry in entries for answer, meaning in entry.items()]
        if not 2 <= len(pairs) <= MAX_ANSWERS:
            raise ValueError(f"it should have from 2 to {MAX_ANSWERS} entries, and has {len(pairs)}")
        answer, uses = Counter(label_key(answer) for answer, _ in pairs).most_common(1)[0]
        if uses > 1:
            raise ValueError(f"{brief(answer)} comes twice; keep one")
        if not all(answer for answer, _ in pairs):
            raise ValueError("an entry is empty; give it a name, and put null in quotes")
        return dict(pairs)

    @field_validator("read", mode="before")
    @classmethod
    def _in_order(cls, given: Any) -> tuple[TextKind, ...]:
        kinds = [label_key(str(kind)) for kind in listed(given)]
        if strange := [kind for kind in kinds if kind not in TEXT_KINDS]:
            raise ValueError(str(unknown("kind of text", strange[0], TEXT_KINDS)))
        if not kinds:
            raise ValueError(f"it is empty; name some of {', '.join(TEXT_KINDS)}")
        return tuple(kind for kind in TEXT_KINDS if kind in kinds)

    @field_validator("context", mode="before")
    @classmethod
    def _in_lower_case(cls, given: Any) -> str:
        return label_key(str(given))

    @model_validator(mode="after")
    def _has_one_kind_of_answer(self) -> Self:
        if self.options and self.scale:
            raise ValueError("it has both options and a scale; keep one")
        if self.scale and not 0 < max(self.scale) - min(self.scale) < MAX_ANSWERS:
            raise ValueError(f"a scale has from 2 to {MAX_ANSWERS} whole numbers, as in scale: [1, 5]")
        return self

    @property
    def kind(self) -> AnswerKind:
        return "category" if self.options else "scale" if self.scale else "yes_no"

    @functools.cached_property
    def answers(self) -> dict[str, str]:
        """Every answer that a judge may give, with its meaning if it has one."""
        if self.scale:
            return {str(step): self.scale.get(step, "") for step in range(min(self.scale), max(self.scale) + 1)}
        return self.options or {"yes": "", "no": ""}


def _hashable(entry: Any) -> Any:
    return entry if isinstance(entry, Mapping) else _line(entry)


def _line(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise ValueError(f"{brief(value)} should be plain text")
    text = "" if value is None else " ".join(str(value).split())
    if len(text) > MAX_WORDING:
        raise ValueError(f"{brief(text)} is longer than {MAX_WORDING:,} characters")
    return text


def questions_of(names: Sequence[str], typed: Mapping[str, Any], sources: Sources) -> list[AnnotationQuestion]:
    """The questions of shipped sets and of files, and then the one whose keys are `typed`, if any."""
    questions = [question for name in names for question in _question_set(name, sources)]
    if typed:
        questions.append(validated(AnnotationQuestion, {"name": "question", **typed}))
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"there are {len(questions):,} questions, and the limit is {MAX_QUESTIONS}; split them up")
    name, uses = Counter(question.name for question in questions).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two questions have the name {brief(name)}; give each a name of its own")
    return questions


def _question_set(name: str, sources: Sources) -> list[AnnotationQuestion]:
    shipped = presets("questions")
    if name in shipped:
        return [*_questions_in(shipped[name])]
    if name not in sources.texts and "." not in name and not sources.find(name).is_file():
        error = unknown("set of questions", name, shipped)
        error.add_note('Or name a YAML file, or type one question as "question=Does it ...?"')
        raise error
    document = parse(sources.text(name), name, literal=True)
    try:
        return [*_questions_in(document)]
    except InputError as error:
        raise in_file(name, error) from None


def _questions_in(document: Any) -> Iterator[AnnotationQuestion]:
    """A document is a list of questions, which may stand under the key `questions`; or one question alone."""
    if isinstance(document, Mapping):
        fields = _fields(document)
        document = fields["questions"] if [*fields] == ["questions"] else [document] if "question" in fields else None
    if not isinstance(document, list) or not document:
        raise InputError("it should be a list of questions, each as in \"- {name: threat, question: 'Is it one?'}\"")
    for number, entry in enumerate(document, 1):
        fields = _fields(entry) if isinstance(entry, Mapping) else {"question": entry}
        try:
            yield validated(AnnotationQuestion, {"name": f"question {number}", **fields})
        except InputError as error:
            raise InputError(f"{line_of(entry)}question {number}: {error}") from None


def _fields(entry: Mapping[str, Any]) -> dict[str, Any]:
    """An entry's keys as we spell them. One that is left empty is as good as absent."""
    fields: dict[str, Any] = {}
    for given, value in entry.items():
        key = _SYNONYMS.get(label_key(given), label_key(given))
        if key in fields:
            raise InputError(f"{line_of(entry)}the key {key!r} is given twice; keep one")
        if value is not None:
            fields[key] = value
    return fields
