"""A self-contained page of annotations, written a piece at a time."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from dataset_scripts.senses import TOP_LEVEL
from idrr.annotation.records import Annotation

SIGNATURE = '<!doctype html>\n<html lang="en"><head><meta name="generator" content="idrr annotate">'
_TITLE = "Relations between sentences"
_LEGEND = (
    "A filled tag is an explicit relation, with the connective that follows. An outlined tag is an implicit one, with "
    "a connective that would fit in brackets. Paragraphs of one sentence are left out."
)


def page_pieces(annotations: Iterable[Annotation]) -> Iterator[str]:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    yield (
        f'{SIGNATURE}<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f'<title>{_TITLE}</title><style>{style}</style></head>\n<body><h1>{_TITLE}</h1><p class="note">{_LEGEND}'
    )
    last = None
    for pair in annotations:
        if last is None or pair.doc != last.doc or pair.arg1_start < last.arg2_start:
            yield f"</p>\n<h2>{escape(pair.doc)}</h2><p>{_sentence(pair.arg1)}"
        elif pair.arg1_start != last.arg2_start:
            yield f"</p>\n<p>{_sentence(pair.arg1)}"
        yield f" {_tag(pair)} {_sentence(pair.arg2)}"
        last = pair
    yield "</p>" + ("" if last else "<p>No paragraph has two sentences.</p>") + "</body></html>\n"


def _sentence(text: str) -> str:
    return f"<bdi>{escape(text)}</bdi>"


def _tag(pair: Annotation) -> str:
    name = escape(pair.sense or pair.label or "No sense relation")
    connective = escape(pair.connective or "")
    if connective:
        connective = f"<i>{connective}</i> " if pair.type == "explicit" else f"<i>({connective})</i> "
    colour = pair.label if pair.label in TOP_LEVEL else "other"
    return f'<span class="tag {pair.type} {colour}">{connective}{name} {pair.probability:.0%}</span>'
