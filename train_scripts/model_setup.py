"""The untrained model that a run's flags describe."""

import logging
from collections.abc import Sequence

from torch import nn
from transformers import PreTrainedTokenizerBase

from dataset_scripts.corpus import Corpus, Example
from idrr.models import RelationModel, create_model
from idrr.outcomes import choose_outcomes, share_connectives
from idrr.word_vector_model import create_word_vector_model
from modeling_ipal import IpalModel
from train_scripts.arguments import DEFAULT_ENCODER, IpalArguments, RunArguments
from train_scripts.low_rank import add_factors
from train_scripts.outcome_targets import outcome_of
from train_scripts.selector.gap import is_masked_language_model

logger = logging.getLogger("idrr")

_NO_LANGUAGE_MODEL = (
    "warning: this encoder was not saved as a masked language model, so --readout mask may score below the default. "
    "Try --encoder FacebookAI/roberta-base."
)


def set_up_model(
    arguments: RunArguments, corpus: Corpus, examples: Sequence[Example]
) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    """`examples` are those that it will be trained on."""
    task = corpus.task
    settings = arguments.model_settings() | {"task": task.name}
    if arguments.word_vectors:
        texts = [text for example in corpus.splits["train"] for text in (example.relation.arg1, example.relation.arg2)]
        return create_word_vector_model(
            arguments.word_vectors, texts, task.labels, arguments.architecture, bool(arguments.corpus_words), **settings
        )

    arguments.encoder = arguments.encoder or DEFAULT_ENCODER
    seen = [outcome_of(example.relation, label, task) for example in examples for label in example.labels]
    if settings.get("readout") == "mask":
        settings["outcomes"] = choose_outcomes(task.labels, seen)
    model, tokenizer = create_model(
        arguments.architecture,
        arguments.encoder,
        task.labels,
        revision=arguments.encoder_revision,
        normalise_spelling=arguments.normalise_spelling,
        **settings,
    )
    if isinstance(model, IpalModel) and isinstance(arguments, IpalArguments):
        if model.config.readout == "mask":
            share_connectives(model, seen)
            if not is_masked_language_model(model.config.encoder_config):
                logger.warning(_NO_LANGUAGE_MODEL)
        if arguments.encoder_dropout is not None:
            for module in model.encoder.modules():
                if isinstance(module, nn.Dropout):
                    module.p = arguments.encoder_dropout
        if arguments.lora_rank:
            add_factors(model, arguments.lora_rank)
    return model, tokenizer
