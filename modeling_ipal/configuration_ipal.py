"""Settings of the IPAL classifier."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

FORMAT_VERSION = 1
_AUTO_MAP = {
    "AutoConfig": "configuration_ipal.IpalConfig",
    "AutoModel": "modeling_ipal.IpalModel",
    "AutoModelForSequenceClassification": "modeling_ipal.IpalModel",
}

# A variant is how each argument is summarised, and whether that summary then guides attention over the other.
ATTENTION_VARIANTS = {
    "none": ("mean", False),
    "self": ("self", False),
    "multihead": ("multihead", False),
    "interactive": ("mean", True),
    "ipal": ("self", True),
    "ipal_multihead": ("multihead", True),
}
ENCODINGS = ("joint", "separate")
READOUTS = ("arguments", "first", "mask")


class IpalConfig(PreTrainedConfig):
    """
    Args:
        encoder_config: The encoder's config, as a dict; `None` gives word vectors with a BiLSTM.
        encoding: `joint` reads both arguments in one sequence; `separate`, the paper's way, reads each alone.
            A BiLSTM always reads each alone.
        readout: What is classified. `arguments` is the paper's two attended vectors. `first` is the first token's
            state, as in plain fine-tuning. `mask` is the state of a mask between the arguments.
        outcomes: For `mask`, each `[label, sense, connective]` that the head scores. An unknown sense is `None`.
        attention: One of `ATTENTION_VARIANTS`.
        self_attention_size: The paper's d_a.
        num_heads: Heads of the multi-head variants; it must divide the width of the states.
        evidence_scale: The factor on the other argument's summary in interactive attention; 1/80 in the paper.
        max_argument_length: Tokens kept from the start of each argument; the paper's L.
        initializer_range: New weights are uniform within ± this.
        decision_threshold: With two labels, the second wins where its raw probability exceeds this.
        temperature: If set, divides the logits, to calibrate them.
        no_relation_threshold: If set, the model also gives the probability that no sense relates the arguments,
            and a higher one than this says so.
        task: The task that the labels belong to.
        separator_count: Separators between the arguments: 1 for BERT, 2 for RoBERTa.
        uses_token_types: Whether the encoder tells the second argument by `token_type_ids`.
    """

    model_type = "idrr-ipal"
    _auto_class = "AutoConfig"  # Saving then copies this file.
    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert", optional=True)}

    format_version: int = FORMAT_VERSION
    encoder_config: Any = None
    encoding: str = "joint"
    readout: str = "arguments"
    outcomes: Any = None
    attention: str = "ipal"
    self_attention_size: int = 80
    num_heads: int = 4
    evidence_scale: float = 1.0
    dropout: float = 0.1
    max_argument_length: int = 128
    initializer_range: float = 0.03
    decision_threshold: float | None = None
    temperature: float | None = None
    no_relation_threshold: float | None = None
    task: str = "4way"
    vocab_size: int | None = None
    word_vector_size: int = 50
    lstm_size: int = 50
    cls_token_id: int = 101
    sep_token_id: int = 102
    pad_token_id: int = 0
    unk_token_id: int = 100
    mask_token_id: int | None = None
    separator_count: int = 1
    uses_token_types: bool = False

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This IPAL model has format {self.format_version}, above {FORMAT_VERSION}. Upgrade idrr.")
        if isinstance(self.encoder_config, PreTrainedConfig):
            # A shared config would lose its attention implementation, and its encoder would ignore padding masks.
            self.encoder_config = self.encoder_config.to_dict()
        super().__post_init__(**kwargs)
        self.auto_map = dict(_AUTO_MAP)  # Whatever a checkpoint said, this is the code that is saved with it next.
        for name, choices in (("attention", ATTENTION_VARIANTS), ("encoding", ENCODINGS), ("readout", READOUTS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"Expected `{name}` to be one of {', '.join(choices)}; found {getattr(self, name)!r}.")
        if self.readout != "arguments" and (self.encoder_config is None or self.encoding != "joint"):
            raise ValueError(f"The `{self.readout}` readout needs an encoder and the `joint` encoding.")
        if self.readout == "mask" and (self.mask_token_id is None or not self.outcomes):
            raise ValueError("The `mask` readout needs `outcomes`, and an encoder with a mask token.")
        if ATTENTION_VARIANTS[self.attention][0] == "multihead" and self.state_size % self.num_heads:
            raise ValueError(f"Expected `num_heads` to divide the width, {self.state_size}; found {self.num_heads}.")

    @property
    def state_size(self) -> int:
        """The width of a token's state."""
        return 2 * self.lstm_size if self.encoder_config is None else self.encoder_config.hidden_size
