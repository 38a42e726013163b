"""The raw text of a standoff document, and how its offsets count."""

from dataclasses import dataclass
from pathlib import Path

from dataset_scripts.readers.assembly import Spans, section_of
from dataset_scripts.readers.text import BOM, malformed, read_document

# Annotators slip by a letter now and then; fewer cut words than this prove nothing about how offsets count.
_TELLING_CUTS = 3
_MISMATCH_CUTS = 5
_MISMATCH_FIX = "Use the raw file that came with the annotations, unedited."


@dataclass(slots=True)
class RawText:
    path: Path
    text: str
    inclusive_ends: bool = False
    counts_bytes: bool = False
    """`text` then holds one character for each byte of UTF-8."""

    def slice(self, spans: Spans, origin: str) -> str:
        pieces = []
        for start, end in spans:
            if end > len(self.text):
                expected = f"a span within the {len(self.text):,} characters of {self.path}"
                raise malformed(origin, expected, f"{start}..{end}", _MISMATCH_FIX)
            pieces.append(self.text[start : end + self.inclusive_ends])
        joined = " ".join(pieces)
        if self.counts_bytes:
            joined = joined.encode("latin-1").decode("utf-8", errors="replace")
        return joined.replace(BOM, "")

    def count_cuts(self, spans: Spans) -> int:
        """How many spans begin or end inside a word."""
        return sum(self._inside_word(start) or self._inside_word(end + self.inclusive_ends) for start, end in spans)

    def _inside_word(self, offset: int) -> bool:
        pair = self.text[offset - 1 : offset + 1]
        # Scripts without letter case, such as Chinese and Thai, may not put spaces between words.
        return len(pair) == 2 and pair.isalpha() and pair.upper() != pair.lower()


def read_raw_text(path: Path, spans: Spans) -> RawText:
    """Read a raw file the way the Annotator counts, unless another way puts `spans` on word boundaries."""
    written = read_document(path, latin1=section_of(path.stem) is not None)
    text = written.replace("\r\n", "\n")
    usual = RawText(path, text)
    cuts = usual.count_cuts(spans)
    if cuts < _TELLING_CUTS:
        return usual
    others = (
        RawText(path, text, inclusive_ends=True),
        RawText(path, text[1:] if text.startswith(BOM) else BOM + text),
        RawText(path, written),
        RawText(path, text.encode("utf-8").decode("latin-1"), counts_bytes=True),
    )
    best = min(others, key=lambda other: other.count_cuts(spans))
    if best.count_cuts(spans) * 10 <= cuts:
        return best
    if cuts >= _MISMATCH_CUTS and cuts * 2 > len(spans):
        found = f"{cuts} of {len(spans)} argument spans that begin or end inside a word"
        raise malformed(path, "the text that was annotated", found, _MISMATCH_FIX)
    return usual
