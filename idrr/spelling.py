"""One spelling for pre-tokenised and natural text. It lives in the tokenizer, so it travels with a checkpoint."""

import json
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

_MARK = r"[^\p{L}\p{N}\p{M} ]"

# All spaces beside a mark go first, so those that come back depend on the other characters alone.
_REWRITES = (
    (r"[\u200b-\u200d\ufeff\u00ad]", ""),
    (r"\s+", " "),
    (r"[‘’‚‛`´‹›]", "'"),
    (r"[“”„‟«»]|''", '"'),
    (rf" (?={_MARK})|(?<={_MARK}) |\A | \z", ""),
    (r"(?i) (?=n't\b)|(?<=\bgon|\bwan) (?=na\b)|(?<=\bgot) (?=ta\b)|(?<=\bcan) (?=not\b)", ""),
    # A single mark is a quotation mark unless it starts the short form of a word.
    (r"(?i)'(?!(?:s|t|d|m|re|ve|ll)\b)", '"'),
    (r"-{2,}|[–―]", "—"),
    (r'\.+(?=[.")\]]*+\z)', ""),
    (r"(?<=[,;:.!?%)\]])(?=\p{L})(?!(?<=\b\p{L}\.)\p{L}\b)", " "),
    (r"(?<=[,;:.!?%)\]])(?<!\d[.:])(?=\d)(?!(?<=\d,)\d{3}\b)", " "),
    (r'(?=["(\[$£€#—&=+])|(?<=["—&=+])', " "),
    (r" +", " "),
    (r"\A | \z", ""),
)


def with_one_spelling(tokenizer: PreTrainedTokenizerBase) -> PreTrainedTokenizerBase:
    """A copy to which spacing, the style of quotation marks and a final full stop make no difference."""
    steps = [normalizers.NFKC(), *(normalizers.Replace(Regex(pattern), text) for pattern, text in _REWRITES)]
    # Without the space, a byte-level vocabulary reads an argument's first word as the end of another.
    steps.append(normalizers.Prepend(" "))
    settings = [json.loads(step.__getstate__()) for step in steps] + [normalizer_of(tokenizer)]
    return with_normalizer(tokenizer, {"type": "Sequence", "normalizers": [step for step in settings if step]})


def normalizer_of(tokenizer: PreTrainedTokenizerBase) -> dict[str, Any] | None:
    normalizer = tokenizer.backend_tokenizer.normalizer
    return json.loads(normalizer.__getstate__()) if normalizer else None


def with_normalizer(tokenizer: PreTrainedTokenizerBase, settings: dict[str, Any] | None) -> PreTrainedTokenizerBase:
    """A copy of the generic class, since BERT's and RoBERTa's own would rebuild their normalizer on loading."""
    backend = json.loads(tokenizer.backend_tokenizer.to_str()) | {"normalizer": settings}
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(backend | {"truncation": None, "padding": None})),
        model_max_length=tokenizer.model_max_length,
        split_special_tokens=True,
        **tokenizer.special_tokens_map,
    )
