"""Files as streams of passages: pieces of a bounded size, each of which can be mined alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.mining.context import with_context
from dataset_scripts.mining.files import read_lines
from dataset_scripts.mining.paragraphs import split_paragraphs
from dataset_scripts.mining.sentences import Text
from dataset_scripts.mining.treebank import Tree, holds_trees, read_trees

PASSAGE_CHARACTERS = 100_000
_OPENING_LINES = 50


@dataclass(frozen=True)
class Passage:
    file: str
    parts: Sequence[Text | Tree] = ()
    """Paragraphs of plain text, or parsed sentences."""
    lead: Sequence[Text | Tree] = ()
    """The last parts of the passage before, for a connective to reach back to."""
    ends_file: bool = False
    damage: str | None = None
    """Why the whole file is to be skipped."""

    @property
    def size(self) -> int:
        return sum(len(part.text) for part in self.parts)

    def sentences(self) -> Iterator[tuple[Text, Sequence[Text], str]]:
        """Each sentence, with those before it, and its document."""
        before: Text | None = None
        context: list[Text] = []
        for number, part in enumerate((*self.lead, *self.parts), start=-len(self.lead)):
            if isinstance(part, Tree):
                sentence, context = Text(part.sentence(), line=part.line), context[-2:] if part.follows else []
                if number >= 0:
                    yield sentence, context, part.article or self.file
                context = [*context, sentence]
            else:
                if number >= 0:
                    yield from ((*found, self.file) for found in with_context(part, before))
                before = part


def read_passages(path: Path, name: str) -> Iterator[Passage]:
    """The last passage, which may be empty, has `ends_file`."""
    parts: list[Text | Tree] = []
    lead: list[Text | Tree] = []
    size = 0
    try:
        for part in _read_parts(path):
            parts.append(part)
            size += len(part.text)
            if size >= PASSAGE_CHARACTERS:
                yield Passage(name, parts, lead)
                parts, lead, size = [], parts[-2:], 0
    except InputError as error:
        yield Passage(name, ends_file=True, damage=str(error))
    else:
        yield Passage(name, parts, lead, ends_file=True)


def _read_parts(path: Path) -> Iterator[Text | Tree]:
    lines = read_lines(path)
    opening = list(islice(lines, _OPENING_LINES))
    return read_trees(opening, lines, path) if holds_trees(opening) else split_paragraphs(chain(opening, lines))
