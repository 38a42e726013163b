"""Whether a GDTB relation crosses sentences. Its standoff does not tell, but the `.rels` file beside it does."""

from bisect import bisect_right
from pathlib import Path

from dataset_scripts.readers.disrpt import SENTENCE_COLUMNS, parse_tokens, read_rows, scope_of_row


class GdtbScopes:
    """The sentence boundaries of one document, as far as its `.rels` file shows them."""

    def __init__(self, annotation: Path) -> None:
        starts: set[int] = set()
        self._within: set[tuple[int, int]] = set()
        # From gdtb/pdtb/gold/00/NAME to gdtb/disrpt/NAME.rels.
        rels = annotation.parent.parent.parent.parent / "disrpt" / f"{annotation.stem}.rels"
        for origin, cells in read_rows(rels) if rels.is_file() else ():
            for column in SENTENCE_COLUMNS:
                for first, last in parse_tokens(cells.get(column, ""), origin):
                    starts.update((first, last + 1))
            if scope_of_row(cells) == "within":
                self._within.update(parse_tokens(cells["s1_toks"], origin))
        self._starts = sorted(starts)

    def of(self, provenance: str, origin: str) -> str | None:
        """`provenance` ends in the token ranges of the two arguments: `GDTB::NAME:56;_;47-55;56-65`."""
        if not self._starts or not provenance.startswith("GDTB::"):
            return None
        ranges = [pair for argument in provenance.split(";")[-2:] for pair in parse_tokens(argument, origin)]
        if not ranges:
            return None
        following = bisect_right(self._starts, min(first for first, _ in ranges))
        if following == len(self._starts):
            return None
        if self._starts[following] <= max(last for _, last in ranges):
            return "between"
        return "within" if (self._starts[following - 1], self._starts[following] - 1) in self._within else None
