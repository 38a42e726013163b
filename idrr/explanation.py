"""A self-contained page that shows what IPAL attended to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.storage import write_text
from idrr.predictor import Predictor
from idrr.tokenization import Pair
from idrr.word_attention import AttendedArgument, AttendedPair, attend_to_words

_HEADINGS = {"self_attention": "Self-attention", "interactive_attention": "Interactive attention"}
# Shading by the largest weight alone would paint even attention as strong attention everywhere.
_FULL_SHADE_OVER_EVEN = 3
_INTRODUCTION = (
    "A darker word has more of its argument's attention, and the one with most is underlined. "
    "Attention shows what the model pooled, which need not be why it decided."
)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Displays itself in a notebook."""

    pairs: list[AttendedPair]
    gold: list[Sequence[str]]

    def _repr_html_(self) -> str:
        style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
        sections = "\n".join(map(_section, self.pairs, self.gold))
        # A notebook would otherwise typeset whatever lies between two dollar signs.
        return (
            f'<style>{style}</style>\n<div class="idrr tex2jax_ignore mathjax_ignore">'
            f'<h1>Attention over the arguments</h1><p class="note">{_INTRODUCTION}</p>\n{sections}</div>'
        )

    def save(self, path: str | Path) -> None:
        head = (
            '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
            "<title>Attention over the arguments</title>"
        )
        write_text(
            Path(path),
            f'<!doctype html>\n<html lang="en"><head>{head}</head><body>{self._repr_html_()}</body></html>\n',
        )


def explain(
    predictor: Predictor, pairs: Iterable[Pair], gold: Sequence[str | Sequence[str]] | None = None
) -> Explanation:
    """Explain an IPAL model's predictions. `gold` has each pair's label or labels, empty where there is none."""
    attended = [attend_to_words(predictor, pair) for pair in pairs]
    gold = [()] * len(attended) if gold is None else gold
    if len(gold) != len(attended):
        raise InputError(f"Expected a gold entry for each of {len(attended)} pairs, found {len(gold)}.")
    listed = ([entry] if isinstance(entry, str) else entry for entry in gold)
    return Explanation(
        attended, [[predictor.task.label_for(text) or text for text in entry if text] for entry in listed]
    )


def _section(pair: AttendedPair, gold: Sequence[str]) -> str:
    label = pair.prediction.label
    verdict = f' <span class="note">gold: {escape(", ".join(gold))} ({"right" if label in gold else "wrong"})</span>'
    parts = [f"<h2>{escape(label)}{verdict if gold else ''}</h2>"]
    for kind in pair.arguments[0].weights:
        parts.append(f"<h3>{_HEADINGS[kind]}</h3>")
        for number, argument in enumerate(pair.arguments, 1):
            parts.append(f'<p class="argument"><span class="side">Arg{number}</span>')
            parts.append(f'<span dir="auto">{_shaded(argument, kind)}</span></p>')
    parts.append('<h3>Probabilities</h3><div class="scores">')
    for name, share in pair.prediction.scores.items():
        parts.append(f'<span>{escape(name)}</span><span class="bar" style="width:{share:.1%}"></span>')
        parts.append(f'<span class="share">{share:.1%}</span>')
    return f"<section>{''.join(parts)}</div></section>"


def _shaded(argument: AttendedArgument, kind: str) -> str:
    weights = argument.weights[kind]
    read = [index for index, count in enumerate(argument.token_counts) if count]
    top = max(weights)
    full_shade = max(top, min(1, _FULL_SHADE_OVER_EVEN / len(read)))
    pieces, position = [], 0
    for index, ((start, end), weight) in enumerate(zip(argument.spans, weights, strict=True)):
        if index > read[-1]:
            attributes = 'class="unread" title="Truncated: the model did not read this"'
        else:
            attributes = (
                f'class="word{" top" * (weight == top)}" style="--shade:{weight / full_shade:.2f}" title="{weight:.1%}"'
            )
        pieces.append(f"{argument.text[position:start]}<span {attributes}>{escape(argument.text[start:end])}</span>")
        position = end
    return "".join(pieces)
