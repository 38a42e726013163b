"""Filling the template. No path or corpus text goes into a card, since cards get published."""

import re
from pathlib import Path
from string import Template
from typing import Any


def _as_text(label: str) -> str:
    """Character references keep a user's label from acting as Markdown or HTML."""
    return re.sub(r"[^A-Za-z0-9 .+-]|(?<=www)\.", lambda match: f"&#{ord(match[0])};", label)


def render_card(results: dict[str, Any]) -> str:
    """The card for a run's `results.json`."""
    dev = results["scores"]["dev"]
    rows = (
        f"| {split} | {report['n']:,} | {100 * report['macro_f1']:.1f} | {100 * report['accuracy']:.1f} |"
        for split, report in results["scores"].items()
    )
    return Template((Path(__file__).parent / "template.md").read_text(encoding="utf-8")).substitute(
        architecture=results["architecture"].upper(),
        labels=", ".join(map(_as_text, dev["labels"])),
        task=dev["task"],
        protocol=dev["protocol"],
        multi_sense=dev["multi_sense"],
        scores="\n".join(rows),
    )
