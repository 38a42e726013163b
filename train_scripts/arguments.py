"""The training scripts' own flags, and their defaults for `TrainingArguments`."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, option
from idrr.scoring import CONVENTIONS
from modeling_ipal.configuration_ipal import ATTENTION_VARIANTS, ENCODINGS, READOUTS, IpalConfig
from modeling_sde.configuration_sde import REPRESENTATIONS, SdeConfig

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SELECTORS = ("rl", "paper", "confidence", "random", "all", "none")

_CLASS_WEIGHT_HELP = "Weigh a class by its count to the power of minus this; 0 turns it off."
_SELECTOR_HELP = "What picks rows of the pool between epochs."
_SHARED_DEFAULTS = {
    "eval_strategy": "epoch",
    "save_strategy": "epoch",
    "logging_strategy": "epoch",
    "save_total_limit": 2,
    "per_device_eval_batch_size": 32,
    "report_to": "none",
}


def check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    if value is not None and not (low <= value <= high and math.isfinite(value)):
        expected = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise InputError(f"Expected --{name} {expected}; found {value}.")


@dataclass(kw_only=True)
class RunArguments(CorpusOptions):
    architecture: ClassVar[str]
    config_class: ClassVar[Any]

    config: str | None = option(None, "A YAML recipe of flags, or the name of a built-in one. Flags override it.")
    data: str = option("sample", "A corpus, a folder of train, dev and test files, sample, or gdtb.")
    encoder: str | None = option(None, f"A BERT-like encoder: a Hub name or a folder. By default {DEFAULT_ENCODER}.")
    encoder_revision: str | None = option(None, "The encoder's commit, tag or branch on the Hub; main by default.")
    normalise_spelling: bool = option(False, "Make spacing, quote style and a final full stop irrelevant to the model.")
    word_vectors: str | None = option(
        None, "In place of an encoder, a GloVe or word2vec text file, or a name such as glove.6B.50d."
    )
    corpus_words: bool | None = option(
        None, "Add words seen twice in training to --word_vectors. By default only for IPAL without --push_to_hub."
    )
    train_fraction: float = option(1.0, "Train on this share of each class's labelled pairs, drawn by the seed.")
    pool: str = option(
        "explicit", "Extra pairs: explicit (the corpus's explicit training relations), a mined folder, or a file."
    )
    selector: str = option("none", _SELECTOR_HELP, choices=SELECTORS)
    selector_guard: float = option(1.5, "rl selects nothing unless its gain exceeds this many standard errors.")
    selector_gap: bool | None = option(
        None, "rl reads the encoder's state at a mask between the arguments. By default, for masked language models."
    )
    pool_batches: int = option(20, "The batches that the paper selector cuts the pool into.")
    class_weight_power: float = option(0.75, _CLASS_WEIGHT_HELP)
    logit_adjustment: float = option(0.0, "Favour rare classes by this power of their share, without weighing rows.")
    multi_sense: str = option("any", "Which gold senses count when scoring.", choices=tuple(CONVENTIONS))
    dev_only: bool = option(False, "Leave the test splits unscored, as when tuning.")
    card_license: str | None = option(None, "The weights' licence, for the card: a Hub identifier such as cc-by-4.0.")
    keep_checkpoints: bool = option(False, "Keep the checkpoint folders of a finished run.")
    cpu_threads: int | None = option(None, "Threads for each process. By default its share of the cores.")
    max_argument_length: int | None = option(None, "Tokens kept of each argument; 128 by default.")
    dropout: float | None = option(None, "The probability of dropping a unit; by default 0.3 for SDE and 0.1 for IPAL.")

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if type(value) is int and name not in ("split_seed", "fold"):
                check_range(name, value, 1)
        check_range("class_weight_power", self.class_weight_power, 0, 2)
        check_range("logit_adjustment", self.logit_adjustment, 0, 2)
        check_range("dropout", self.dropout, 0, 0.99)
        check_range("train_fraction", self.train_fraction, 0.0001, 1)
        check_range("selector_guard", self.selector_guard, -1000, 1000)
        self._refuse_with_word_vectors("encoder", "encoder_revision", "normalise_spelling")

    def _refuse_with_word_vectors(self, *names: str) -> None:
        for name in names:
            if self.word_vectors and getattr(self, name):
                raise InputError(f"--word_vectors takes the place of an encoder: leave out --{name}.")

    def model_settings(self) -> dict[str, Any]:
        """The given flags that name a setting of the model's config, whose own defaults hold for the rest."""
        settings = {item.name for item in fields(self.config_class)}
        return {name: value for name, value in asdict(self).items() if name in settings and value is not None}

    def training_defaults(self) -> dict[str, Any]:
        """Defaults for `TrainingArguments`. What is `None` here is settled once the model and data are known."""
        # The paper's selector fits all of dev unguarded, so dev does not choose the epoch too.
        return _SHARED_DEFAULTS | {
            "learning_rate": None,
            "num_train_epochs": None,
            "load_best_model_at_end": self.selector != "paper",
        }

    def default_learning_rate(self, config: Any) -> float:
        raise NotImplementedError

    def default_epochs(self, steps_per_epoch: int) -> int:
        raise NotImplementedError


@dataclass(kw_only=True)
class SdeArguments(RunArguments):
    architecture = "sde"
    config_class = SdeConfig

    class_weight_power: float = option(1.0, _CLASS_WEIGHT_HELP)
    selector: str = option("rl", _SELECTOR_HELP, choices=SELECTORS)
    representation: str | None = option(
        None, "What the classifier reads; multi_level by default.", choices=REPRESENTATIONS
    )
    num_filters: int | None = option(None, "Convolution filters; 290 by default.")
    kernel_width: int | None = option(None, "Columns under a filter; 200 by default, and at most the encoder's width.")

    def training_defaults(self) -> dict[str, Any]:
        return super().training_defaults() | {
            "optim": "adagrad",
            "max_grad_norm": 0.0,
            "per_device_train_batch_size": 32,
            "per_device_eval_batch_size": 64,
        }

    def default_learning_rate(self, config: Any) -> float:
        return 0.02

    def default_epochs(self, steps_per_epoch: int) -> int:
        return 15 if steps_per_epoch < 200 else 8


@dataclass(kw_only=True)
class IpalArguments(RunArguments):
    architecture = "ipal"
    config_class = IpalConfig

    auto_bf16: bool = option(True, "Train an encoder in bf16 where the hardware has it. Scores stay float32.")
    readout: str | None = option(
        None,
        "Classify the attended arguments (the default), the first token, or a mask where the connective would be.",
        choices=READOUTS,
    )
    auxiliary_weight: float = option(1.0, "Under --readout mask, the weight of the level-2 and connective losses.")
    lora_rank: int | None = option(None, "Train factors of this rank in place of the encoder, and save an adapter too.")
    encoder_dropout: float | None = option(None, "Dropout inside the encoder; by default its own. 0 is faster.")
    calibrate: bool = option(False, "Fit a temperature on dev, so that the top score is the chance of being right.")
    detect_no_relation: bool = option(False, "Also learn, from EntRel and NoRel, when no sense relates two sentences.")
    attention: str | None = option(None, "The attention variant; ipal by default.", choices=tuple(ATTENTION_VARIANTS))
    encoding: str | None = option(
        None, "Read the arguments in one sequence (the default) or each alone.", choices=ENCODINGS
    )
    evidence_scale: float | None = option(None, "The factor on the other argument's summary in interactive attention.")
    self_attention_size: int | None = option(None, "The width of self-attention's hidden layer; 80 by default.")
    num_heads: int | None = option(None, "Heads of the multi-head variants; by default the encoder's, or 4.")
    lstm_size: int | None = option(None, "Units of each direction of the BiLSTM; 50 by default.")
    initializer_range: float | None = option(None, "New weights are uniform within plus or minus this.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("evidence_scale", self.evidence_scale, 0)
        check_range("initializer_range", self.initializer_range, 0)
        if self.word_vectors and self.encoding == "joint":
            raise InputError("--word_vectors gives a BiLSTM over each argument alone: leave out --encoding.")
        check_range("auxiliary_weight", self.auxiliary_weight, 0)
        check_range("encoder_dropout", self.encoder_dropout, 0, 0.99)
        self._refuse_with_word_vectors("lora_rank", "encoder_dropout")
        if self.readout in ("first", "mask") and self.attention:
            raise InputError(f"--readout {self.readout} reads one state and attends to none: leave out --attention.")
        if self.lstm_size and not self.word_vectors:
            raise InputError("--lstm_size belongs to --word_vectors, which was not given.")

    def training_defaults(self) -> dict[str, Any]:
        if self.word_vectors:
            return super().training_defaults() | {"lr_scheduler_type": "constant", "per_device_train_batch_size": 32}
        return super().training_defaults() | {
            "warmup_steps": 0.1,
            "weight_decay": 0.01,
            "per_device_train_batch_size": 16,
        }

    def default_learning_rate(self, config: Any) -> float:
        if self.word_vectors:
            return 1e-3
        if self.lora_rank:
            return 5e-4
        return 1e-4 if config.state_size <= 512 else 5e-5 if config.state_size <= 768 else 1e-5

    def default_epochs(self, steps_per_epoch: int) -> int:
        # Small data needs more passes to get enough steps.
        epochs = 8 if self.word_vectors else 3
        return 3 * epochs if steps_per_epoch < 50 else epochs
