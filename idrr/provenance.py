"""What a model was made from, in terms that may be published: public names, never a path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub.errors import HFValidationError

from dataset_scripts.corpus import Corpus
from idrr.loading import commit_of

_LDC_FORMATS = ("pdtb", "pipe", "pdtb2csv", "conll")


def card_facts(corpus: Corpus, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """For merging into a run's results. `arguments` are the training script's, once the encoder is chosen."""
    return {"provenance": {"corpus": _corpus_kind(corpus), **_starting_point(arguments)}}


def recover_card_facts(results: Mapping[str, Any]) -> dict[str, Any]:
    """As much of `card_facts` as the arguments tell, for a run that did not record them."""
    arguments = results["arguments"]
    corpus = arguments["data"] if arguments["data"] in ("sample", "gdtb") else None
    return {"provenance": {"corpus": corpus, **_starting_point(arguments)}}


def _starting_point(arguments: Mapping[str, Any]) -> dict[str, Any]:
    pool = "explicit" if arguments.get("pool") == "explicit" else "other"
    return {
        "encoder": _hub_name(arguments.get("encoder"), arguments.get("encoder_revision")),
        "corpus_words": arguments.get("corpus_words", True),
        "pool": None if arguments.get("selector", "none") == "none" else pool,
    }


def _hub_name(encoder: str | None, revision: str | None) -> str | None:
    """A relative path looks like a Hub name, so a name counts only if it was downloaded."""
    if not encoder or Path(encoder).exists():
        return None
    try:
        return encoder if commit_of(encoder, revision) else None
    except HFValidationError:
        return None


def _corpus_kind(corpus: Corpus) -> str:
    """A key of `model_cards.corpora.CORPORA`. Documents tell a corpus under any path, and in an export too."""
    source = corpus.source
    documents = {example.relation.doc for example in corpus.split("train")}
    if source.name in ("sample", "gdtb"):
        return source.name
    if source.format in _LDC_FORMATS or any(document.startswith("wsj_") for document in documents):
        return "ldc"
    if source.format == "disrpt":
        return "disrpt"
    for kind, prefixes in (("gdtb", ("GUM_", "GENTLE_")), ("ted-mdb", ("talk_",))):
        if all(document.startswith(prefixes) for document in documents):
            return kind
    return "own"
