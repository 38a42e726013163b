"""IPAL: each argument's self-attention, propagated into interactive attention over the other."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers.utils import ModelOutput

from .attention import SUMMARIES, InteractiveAttention
from .configuration_ipal import ATTENTION_VARIANTS, IpalConfig
from .encoding import BiLstmEncoder, encode_jointly, encode_separately
from .pairs import split_arguments


@dataclass
class IpalOutput(ModelOutput):
    """
    Args:
        logits: (batch, labels).
        pooled_output: (batch, 2 × width), the two arguments' final vectors.
        self_attention, interactive_attention: With `output_attentions=True`, (batch, 2, length) weights over the
            tokens of each argument; `None` where the variant has no such attention.
        argument_ids, argument_mask: With `output_attentions=True`, the tokens that those weights belong to.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pooled_output: Tensor | None = None
    self_attention: Tensor | None = None
    interactive_attention: Tensor | None = None
    argument_ids: Tensor | None = None
    argument_mask: Tensor | None = None


class IpalModel(PreTrainedModel):
    config_class = IpalConfig
    base_model_prefix = "ipal"
    accepts_loss_kwargs = False
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _auto_class = "AutoModel"  # Saving then copies this file and those that it imports.

    def __init__(self, config: IpalConfig) -> None:
        super().__init__(config)
        self.encoder: Any = (
            BiLstmEncoder(config)
            if config.encoder_config is None
            else AutoModel.from_config(config.encoder_config, trust_remote_code=False)
        )
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # Unused parameters stall distributed training.
        summary, propagates = ATTENTION_VARIANTS[config.attention]
        self.summary = SUMMARIES[summary](config)
        self.interaction = nn.ModuleList([InteractiveAttention(config) for _ in range(2)]) if propagates else None
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(2 * config.state_size, config.num_labels)
        self.post_init()

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """Never falls back on pickled weights by itself."""
        return super().from_pretrained(*args, **{"use_safetensors": True, **kwargs})

    def _init_weights(self, module: nn.Module) -> None:
        for parameter in module.parameters(recurse=False):
            nn.init.uniform_(parameter, -self.config.initializer_range, self.config.initializer_range)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, 2, length) argument ids → (batch, 2, length, width) states."""
        if self.config.encoder_config is None:
            return self.encoder(ids, mask)
        encode = encode_jointly if self.config.encoding == "joint" else encode_separately
        return encode(self.encoder, ids, mask, self.config)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        output_attentions: bool = False,
        **kwargs: Any,
    ) -> IpalOutput:
        """Classify `tokenizer(arg1, arg2)`. Other tokenizer outputs, such as `token_type_ids`, are not needed."""
        ids, mask = split_arguments(input_ids, attention_mask, self.config)
        states = self.encode(ids, mask)
        vectors, alpha = zip(*(self.summary(states[:, side], mask[:, side]) for side in (0, 1)), strict=True)
        beta: tuple[Any, ...] = (None, None)
        if self.interaction is not None:
            channels = [self.interaction[side](states[:, side], mask[:, side], vectors[1 - side]) for side in (0, 1)]
            vectors, beta = zip(*channels, strict=True)

        pooled = torch.cat(vectors, dim=-1)
        logits = self.classifier(self.dropout(pooled))
        loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
        if (threshold := self.config.decision_threshold) is not None:
            logits = logits - logits.new_tensor([0, math.log(threshold / (1 - threshold))])

        attention = {}
        if output_attentions:
            attention = {"argument_ids": ids, "argument_mask": mask}
            for name, weights in (("self_attention", alpha), ("interactive_attention", beta)):
                if weights[0] is not None:
                    attention[name] = torch.stack(weights, dim=1)
        output = IpalOutput(loss=loss, logits=logits, pooled_output=pooled, **attention)
        return output.to_tuple() if kwargs.get("return_dict") is False else output
