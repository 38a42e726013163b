"""Tables for a terminal."""

from collections.abc import Sequence
from typing import Any


def printable(text: str) -> str:
    """Escape control characters, so that a label from a file cannot steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def text_table(rows: Sequence[Sequence[Any]]) -> str:
    """The first column to the left, the others to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            [row[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(row[1:], widths[1:], strict=True))]
        ).rstrip()
        for row in cells
    )
