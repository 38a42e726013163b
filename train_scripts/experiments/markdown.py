"""Tables for a report."""

import re
from collections.abc import Sequence


def plain_name(name: str) -> str:
    """A user's name for something, safe as Markdown and as a file name."""
    return re.sub(r"[^\w.-]+", "-", name).strip("_")


def markdown_text(text: str) -> str:
    """One line that shows as it is. An underscore inside a word means nothing, and is left for readability."""
    return re.sub(r"[\\`*\[\]<>&|#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])
