"""A new model over word vectors, with a tokenizer that needs no custom code."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.word_vectors import read_word_vectors
from idrr.models import RelationModel, build_config, label_maps, special_token_ids
from modeling_ipal import IpalConfig, IpalModel
from modeling_sde import SdeConfig, SdeModel

logger = logging.getLogger("idrr")

_SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
# Vector files list common words first. Keeping all of a large one would make every step and checkpoint slow.
_COMMON_WORDS = 50_000
# As GloVe's text was cut, whether "won't" arrives whole or as "wo n't".
_WORDS = Regex(r"(?i)n't\b|'(?:s|m|d|re|ve|ll)\b|\w+?(?=n't\b)|\w+|[^\w\s]")
_SPLIT = pre_tokenizers.Split(_WORDS, behavior="removed", invert=True)


def _normalizer(lower_case: bool) -> normalizers.Normalizer:
    steps = [normalizers.NFKC(), normalizers.Replace(Regex("[‘’]"), "'"), normalizers.Replace(Regex("[“”]"), '"')]
    return normalizers.Sequence([*steps, normalizers.Lowercase()] if lower_case else steps)


def _count_words(texts: Iterable[str], lower_case: bool) -> Counter[str]:
    normalizer = _normalizer(lower_case)
    return Counter(word for text in texts for word, _ in _SPLIT.pre_tokenize_str(normalizer.normalize_str(text)))


def _build_tokenizer(words: Sequence[str], lower_case: bool) -> PreTrainedTokenizerBase:
    vocabulary = {word: index for index, word in enumerate(dict.fromkeys([*_SPECIAL.values(), *words]))}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    backend.normalizer = _normalizer(lower_case)
    backend.pre_tokenizer = _SPLIT
    backend.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        pair="[CLS] $A [SEP] $B:1 [SEP]:1",
        special_tokens=[(token, vocabulary[token]) for token in ("[CLS]", "[SEP]")],
    )
    return PreTrainedTokenizerFast(tokenizer_object=backend, split_special_tokens=True, **_SPECIAL)


def create_word_vector_model(
    word_vectors: str | Path,
    training_texts: Sequence[str],
    labels: Sequence[str] = TOP_LEVEL,
    architecture: str = "ipal",
    corpus_words: bool = True,
    **settings: Any,
) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    """The vocabulary is the file's common words, its words in `training_texts`, and any others seen there twice.

    Those others go wherever the model goes. `corpus_words=False` leaves them out.
    """
    counts = {lower_case: _count_words(training_texts, lower_case) for lower_case in (False, True)}
    vectors = read_word_vectors(word_vectors, wanted=counts[False] + counts[True], first=_COMMON_WORDS)
    # An uncased file may still hold a few tokens such as <UNK>.
    lower_case = sum(word != word.lower() for word in vectors) < 0.02 * len(vectors)
    seen = counts[lower_case]
    repeated = sorted(word for word, count in seen.items() if count > 1 and corpus_words)
    tokenizer = _build_tokenizer([*vectors, *repeated], lower_case)
    covered = sum(count for word, count in seen.items() if word in vectors) / max(seen.total(), 1)
    logger.info("The word vectors cover %.0f%% of the training tokens.", 100 * covered)

    matrix = torch.from_numpy(np.stack(list(vectors.values())))
    sizes = {"vocab_size": len(tokenizer), "word_vector_size": matrix.shape[1]}
    settings = sizes | special_token_ids(tokenizer) | label_maps(labels) | settings
    model: RelationModel
    if architecture == "sde":
        model = SdeModel(build_config(SdeConfig, **settings))
    else:
        model = IpalModel(build_config(IpalConfig, **{"encoding": "separate", "initializer_range": 0.1} | settings))
    # Only now, since building the model initialises every weight.
    with torch.no_grad():
        model.get_input_embeddings().get_parameter("weight")[tokenizer.convert_tokens_to_ids(list(vectors))] = matrix
    return model.eval(), tokenizer
