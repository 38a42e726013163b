"""Settings of the SDE classifier."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

FORMAT_VERSION = 1
REPRESENTATIONS = ("multi_level", "pair", "interaction")
_AUTO_MAP = {
    "AutoConfig": "configuration_sde.SdeConfig",
    "AutoModel": "modeling_sde.SdeModel",
    "AutoModelForSequenceClassification": "modeling_sde.SdeModel",
}


class SdeConfig(PreTrainedConfig):
    """
    Args:
        encoder_config: The frozen encoder's config, as a dict; `None` gives frozen word vectors.
        representation: What the classifier reads: the two argument vectors (`pair`), the convolution over them
            (`interaction`), or both (`multi_level`).
        num_filters: Convolution filters, hence the width of the interaction vector.
        kernel_width: Columns under a filter, at most the encoder's width. A filter spans both arguments.
        dropout: The probability of dropping a unit of the multi-level vector.
        max_argument_length: Tokens kept from the start of each argument.
        decision_threshold: With two labels, the second wins where its raw probability exceeds this.
        task: The task that the labels belong to.
    """

    model_type = "idrr-sde"
    _auto_class = "AutoConfig"  # Saving then copies this file.
    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert", optional=True)}

    format_version: int = FORMAT_VERSION
    encoder_config: Any = None
    representation: str = "multi_level"
    num_filters: int = 290
    kernel_width: int = 200
    dropout: float = 0.3
    max_argument_length: int = 128
    decision_threshold: float | None = None
    task: str = "4way"
    vocab_size: int | None = None
    word_vector_size: int = 50
    cls_token_id: int = 101
    sep_token_id: int = 102
    pad_token_id: int = 0
    unk_token_id: int = 100

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This SDE model has format {self.format_version}, above {FORMAT_VERSION}. Upgrade idrr.")
        if isinstance(self.encoder_config, PreTrainedConfig):
            # A shared config would lose its attention implementation, and its encoder would ignore padding masks.
            self.encoder_config = self.encoder_config.to_dict()
        super().__post_init__(**kwargs)
        self.auto_map = dict(_AUTO_MAP)  # Whatever a checkpoint said, this is the code that is saved with it next.
        if self.representation not in REPRESENTATIONS:
            raise ValueError(
                f"Expected `representation` among {', '.join(REPRESENTATIONS)}; found {self.representation!r}."
            )
        self.kernel_width = min(self.kernel_width, self.state_size)

    @property
    def state_size(self) -> int:
        """The width of an argument's vector."""
        return self.word_vector_size if self.encoder_config is None else self.encoder_config.hidden_size
