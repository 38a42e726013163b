"""Filling the template. No path or corpus text goes into a card, since cards get published."""

import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from model_cards.corpora import CORPORA, UNKNOWN_CORPUS
from model_cards.metadata import EXAMPLES, render_metadata
from model_cards.sections import as_text, scores_section, training_section

_PAPERS = {
    "sde": "SDE: Meilin Zhou, Qi Liang, Lu Ma, Dan Luo, Peng Zhang and Bin Wang (2020). "
    "*Towards Selective Data Enhanced Implicit Discourse Relation Recognition via Reinforcement Learning*.",
    "ipal": "IPAL: Huibin Ruan, Yu Hong, Yang Xu, Zhen Huang, Guodong Zhou and Min Zhang (2020). "
    "*Interactively-Propagative Attention Learning for Implicit Discourse Relation Recognition*.",
}
_MASK_NOTE = (
    "\nIn place of the paper's attention it predicts the connective at a mask between the spans, so `idrr` also reads "
    "a likely connective from it, and a level-2 sense where its training data had them."
)
_WORD_VECTOR_LIMIT = (
    "- Its tokenizer lists single words of the training text. Words outside that list look alike to it.\n"
)


def render_card(
    results: Mapping[str, Any],
    config: Mapping[str, Any] | None = None,
    name: str = ".",
    revision: str | None = None,
    adapter: bool = False,
) -> str:
    """The card for a run's `results.json`. Given the model's `config`, the results may lack scores or be empty.

    The card's code loads `name` at `revision`: by default the folder that it is run in. With `adapter`, that
    folder is an adapter's.
    """
    if config:
        architecture = config["model_type"].removeprefix("idrr-")
        labels, has_encoder = list(config["id2label"].values()), config["encoder_config"] is not None
    else:
        architecture = results["architecture"]
        labels, has_encoder = results["scores"]["dev"]["labels"], not results.get("arguments", {}).get("word_vectors")
    provenance = results.get("provenance", {})
    corpus, encoder = CORPORA.get(provenance.get("corpus"), UNKNOWN_CORPUS), provenance.get("encoder")
    base = as_text(encoder) if encoder else "a pretrained encoder" if has_encoder else "word vectors"

    arguments = results.get("arguments", {})
    settings, licence = {**arguments, **(config or {})}, arguments.get("card_license")
    title = architecture.upper()
    usage = _template("adapter_usage" if adapter else "model_usage").substitute(
        where=" Run the code in this folder." if name == "." else "",
        source=json.dumps(name) + (f", revision={json.dumps(revision)}" if revision else ""),
        arg1=json.dumps(EXAMPLES[0][0]),
        arg2=json.dumps(EXAMPLES[0][1]),
    )
    is_calibrated = config.get("temperature") is not None if config else arguments.get("calibrate")
    return _template("template").substitute(
        metadata=render_metadata(title if name == "." else name, results.get("scores", {}), corpus, encoder, licence),
        architecture=title,
        base=base,
        labels=", ".join(map(as_text, labels)),
        more_outputs=_MASK_NOTE if settings.get("readout") == "mask" else "",
        usage=usage.rstrip(),
        scores=scores_section(results),
        training=training_section(results, config or {}, corpus),
        licence=f"Its weights are under the licence {as_text(licence)}. " if licence else "",
        calibrated="calibrated on its own dev split only" if is_calibrated else "not calibrated",
        more_limits=_WORD_VECTOR_LIMIT if not has_encoder and provenance.get("corpus_words", True) else "",
        citations="\n".join(f"- {citation}" for citation in (_PAPERS[architecture], *corpus.citations)),
    )


def _template(name: str) -> Template:
    return Template((Path(__file__).parent / f"{name}.md").read_text(encoding="utf-8"))
