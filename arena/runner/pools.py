"""Keep each text and each picture of a page's replays once, so that the page stays small."""

from typing import Any

from arena.reporting.pictures import LogLine, Picture, ScenePart

Fields = dict[str, Any]  # A picture, a part or a line, as JSON.


class TextTree:
    """Texts as paths in a tree of lines, so that those which begin alike, as prompts do, are stored once."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.nodes: dict[tuple[int, int], int] = {}
        self.read = self.size = 0

    def add(self, text: str) -> int:
        node, lines = -1, text.split("\n")
        for line in lines:
            if line not in self.lines:
                self.lines[line] = len(self.lines)
                self.size += len(line)
            node = self.nodes.setdefault((node, self.lines[line]), len(self.nodes))
        self.read += len(lines)
        return node


class PicturePool:
    """Pictures, whose parts and lines are indices into `pieces`."""

    def __init__(self) -> None:
        self.pictures: list[Fields] = []
        self.pieces: list[Fields] = []
        self.size = 0  # In characters, roughly.
        self._indices: dict[object, int] = {}
        self._known: dict[object, tuple[Fields, int]] = {}  # Each named tuple's fields, and their size.

    def add(self, picture: Picture) -> int:
        parts, lines = tuple(map(self._piece, picture.parts)), tuple(map(self._piece, picture.lines))
        index = self._indices.setdefault((picture.caption, parts, lines, picture.is_night), len(self.pictures))
        if index == len(self.pictures):
            self.pictures.append({**picture._asdict(), "parts": parts, "lines": lines})
            self.size += 80
        return index

    def _piece(self, piece: ScenePart | LogLine) -> int:
        index = self._indices.setdefault((type(piece), piece), len(self.pieces))
        if index == len(self.pieces):
            kind = {} if isinstance(piece, LogLine) else {"kind": type(piece).__name__.removesuffix("Part").lower()}
            self.pieces.append(kind | self._fields(piece))
        return index

    def _fields(self, value: Any) -> Fields:
        """A named tuple as a mapping, without the fields that have their defaults. Most recur, as tiles do."""
        if known := self._known.get((type(value), value)):
            self.size += known[1]
            return known[0]
        before, defaults = self.size, value._field_defaults
        pairs = zip(value._fields, value, strict=True)
        fields = {name: self._plain(part) for name, part in pairs if name not in defaults or part != defaults[name]}
        self._known[type(value), value] = fields, self.size - before
        return fields

    def _plain(self, value: object) -> object:
        if type(value) is tuple:
            return [*map(self._plain, value)]
        if isinstance(value, tuple):
            return self._fields(value)
        self.size += 10 + (len(value) if isinstance(value, str) else 0)
        return value
