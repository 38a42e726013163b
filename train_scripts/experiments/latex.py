"""Tables for a paper, in the style of the booktabs package."""

import re
from collections.abc import Sequence

_SPELLED = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "[": "{[}",
    "]": "{]}",
} | {sign: "\\" + sign for sign in "&%$#_{}"}


def latex_text(text: str) -> str:
    """One line that is typeset as it is."""
    escaped = "".join(_SPELLED.get(character, character) for character in " ".join(text.split()))
    return re.sub(r"-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.


def latex_table(caption: str, groups: Sequence[tuple[str, Sequence[str]]], rows: Sequence[Sequence[str]]) -> str:
    """Each of `groups` is a heading and its columns. A row starts with its name."""
    columns = [column for _, names in groups for column in names]
    headings, rules, first = [""], [], 2
    for heading, names in groups:
        headings.append(rf"\multicolumn{{{len(names)}}}{{c}}{{{latex_text(heading)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + len(names) - 1}}}")
        first += len(names)
    header, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (["System", *columns], *rows))
    lines = [r"\begin{table*}", r"\centering", rf"\begin{{tabular}}{{l{'c' * len(columns)}}}", r"\toprule"]
    lines += [" & ".join(headings) + r" \\", " ".join(rules), header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", rf"\caption{{{latex_text(caption)}}}", r"\end{table*}"])
