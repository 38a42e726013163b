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
from .connective_head import ConnectiveHead
from .encoding import BiLstmEncoder, encode_jointly, encode_pair, encode_separately
from .pairs import split_arguments


@dataclass
class IpalOutput(ModelOutput):
    """
    Args:
        logits: (batch, labels).
        pooled_output: What the classifier reads: the two arguments' final vectors, or under another readout one state.
        self_attention, interactive_attention: With `output_attentions=True`, (batch, 2, length) weights over the
            tokens of each argument; `None` where the variant has no such attention.
        argument_ids, argument_mask: With `output_attentions=True`, the tokens that those weights belong to.
        outcome_logits: Under the `mask` readout, (batch, outcomes), in the order of `config.outcomes`.
        no_relation_logit: Where the config has a threshold for it, (batch,) log-odds of no sense relation.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pooled_output: Tensor | None = None
    self_attention: Tensor | None = None
    interactive_attention: Tensor | None = None
    argument_ids: Tensor | None = None
    argument_mask: Tensor | None = None
    outcome_logits: Tensor | None = None
    no_relation_logit: Tensor | None = None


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
        width = config.state_size
        self.dropout = nn.Dropout(config.dropout)
        self.classifier: Any
        if config.readout == "arguments":
            summary, propagates = ATTENTION_VARIANTS[config.attention]
            self.summary = SUMMARIES[summary](config)
            self.interaction = nn.ModuleList([InteractiveAttention(config) for _ in range(2)]) if propagates else None
            width *= 2
            self.classifier = nn.Linear(width, config.num_labels)
        elif config.readout == "first":
            self.classifier = nn.Sequential(
                nn.Linear(width, width), nn.Tanh(), nn.Dropout(config.dropout), nn.Linear(width, config.num_labels)
            )
        else:
            self.classifier = ConnectiveHead(config)
        self.no_relation = None if config.no_relation_threshold is None else nn.Linear(width, 1)
        self.post_init()

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """Never falls back on pickled weights by itself."""
        return super().from_pretrained(*args, **{"use_safetensors": True, **kwargs})

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.LayerNorm):
            return super()._init_weights(module)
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
        extras: dict[str, Tensor] = {}
        if self.config.readout == "arguments":
            pooled, weights = self._attend(ids, mask)
            if output_attentions:
                extras = {"argument_ids": ids, "argument_mask": mask, **weights}
        else:
            pooled = encode_pair(self.encoder, ids, mask, self.config)

        if self.config.readout == "mask":
            logits, extras["outcome_logits"] = self.classifier(pooled)
        else:
            logits = self.classifier(self.dropout(pooled))
        loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
        if self.config.temperature is not None:
            logits = logits / self.config.temperature
        if (threshold := self.config.decision_threshold) is not None:
            logits = logits - logits.new_tensor([0, math.log(threshold / (1 - threshold))])
        if self.no_relation is not None:
            extras["no_relation_logit"] = self.no_relation(pooled).squeeze(-1)
        output = IpalOutput(loss=loss, logits=logits, pooled_output=pooled, **extras)
        return output.to_tuple() if kwargs.get("return_dict") is False else output

    def _attend(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The two arguments' final vectors side by side, and the weights of each kind of attention in use."""
        states = self.encode(ids, mask)
        vectors, alpha = zip(*(self.summary(states[:, side], mask[:, side]) for side in (0, 1)), strict=True)
        beta: tuple[Any, ...] = (None, None)
        if self.interaction is not None:
            channels = [self.interaction[side](states[:, side], mask[:, side], vectors[1 - side]) for side in (0, 1)]
            vectors, beta = zip(*channels, strict=True)
        kinds = (("self_attention", alpha), ("interactive_attention", beta))
        weights = {name: torch.stack(sides, dim=1) for name, sides in kinds if sides[0] is not None}
        return torch.cat(vectors, dim=-1), weights
