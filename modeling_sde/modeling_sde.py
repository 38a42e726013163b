"""SDE's classifier: frozen argument vectors, a convolution over the two, and a linear layer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers.utils import ModelOutput

from .configuration_sde import SdeConfig
from .pairs import frame_alone, split_arguments


@dataclass
class SdeOutput(ModelOutput):
    """
    Args:
        logits: (batch, labels).
        pooled_output: The tanh of the representation; for the multi-level one, (batch, filters + 2 × width).
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pooled_output: Tensor | None = None


class InteractionConvolution(nn.Conv1d):
    """O = maxpool(conv([E¹; E²])): (batch, 2, width) → (batch, filters).

    A [2, k] kernel on a 2 × width image is a one-dimensional convolution over two channels, done here by FFT.
    Only each filter's best window has a gradient, so training multiplies out that window alone.
    """

    bias: nn.Parameter

    def forward(self, vectors: Tensor) -> Tensor:
        if not torch.is_grad_enabled():
            return torch.cat([part.amax(-1) for part in self._responses(vectors)]).to(vectors.dtype) + self.bias
        # NumPy's argmax is vectorised, and torch's on the CPU is not.
        peaks = torch.cat(
            [
                torch.tensor(part.numpy().argmax(-1)) if part.is_cpu else part.argmax(-1)
                for part in self._responses(vectors)
            ]
        )
        batch, channels, width = vectors.shape
        row_starts = width * torch.arange(batch * channels, device=vectors.device).view(batch, channels)
        starts = peaks.T.unsqueeze(-1) + row_starts
        windows = vectors.flatten().unfold(0, self.kernel_size[0], 1).index_select(0, starts.flatten())
        return (self.weight.flatten(1).unsqueeze(1) @ windows.view(self.out_channels, batch, -1).mT).squeeze(
            1
        ).T + self.bias

    def _responses(self, vectors: Tensor) -> Iterator[Tensor]:
        """(rows, filters, windows), a few rows at a time so that they stay in the processor's cache."""
        width = vectors.shape[-1]
        kernels = torch.fft.rfft(self.weight.detach().float(), n=width).conj().resolve_conj()
        for spectra in torch.fft.rfft(vectors.detach().float()).split(4 if vectors.is_cpu else 256):
            product = (spectra[:, :1] * kernels[:, 0]).addcmul_(spectra[:, 1:], kernels[:, 1])
            yield torch.fft.irfft(product, n=width)[..., : width - self.kernel_size[0] + 1]


class SdeHead(nn.Module):
    """p(r | x) = softmax(W tanh(O ⊕ E¹ ⊕ E²) + b): all that is trained. It runs alone on cached vectors."""

    def __init__(self, config: SdeConfig) -> None:
        super().__init__()
        self.config = config
        filters = 0 if config.representation == "pair" else config.num_filters
        self.convolution = InteractionConvolution(2, filters, config.kernel_width) if filters else None
        self.reads_pair = config.representation != "interaction"
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(filters + 2 * config.state_size * self.reads_pair, config.num_labels)

    def forward(self, argument_vectors: Tensor, labels: Tensor | None = None) -> SdeOutput:
        levels = [] if self.convolution is None else [self.convolution(argument_vectors)]
        pooled = torch.cat([*levels, argument_vectors.flatten(1)] if self.reads_pair else levels, dim=1).tanh()
        logits = self.classifier(self.dropout(pooled))
        loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
        if (threshold := self.config.decision_threshold) is not None:
            logits = logits - logits.new_tensor([0, math.log(threshold / (1 - threshold))])
        return SdeOutput(loss=loss, logits=logits, pooled_output=pooled)


class SdeModel(PreTrainedModel):
    config_class = SdeConfig
    base_model_prefix = "sde"
    accepts_loss_kwargs = False
    _supports_sdpa = True
    _auto_class = "AutoModel"  # Saving then copies this file and those that it imports.

    def __init__(self, config: SdeConfig) -> None:
        super().__init__(config)
        self.encoder: Any = (
            nn.Embedding(config.vocab_size or 1, config.word_vector_size)
            if config.encoder_config is None
            else AutoModel.from_config(config.encoder_config, trust_remote_code=False)
        )
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.encoder.requires_grad_(False).eval()
        self.head = SdeHead(config)
        self.post_init()

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """Never falls back on pickled weights by itself."""
        return super().from_pretrained(*args, **{"use_safetensors": True, **kwargs})

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Conv1d | nn.Linear):
            bound = module.weight[0].numel() ** -0.5
            for parameter in module.parameters():
                nn.init.uniform_(parameter, -bound, bound)
        elif module is self.encoder:
            for parameter in module.parameters(recurse=False):
                nn.init.zeros_(parameter)  # A word without a vector adds nothing to the mean.

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.eval()  # Frozen means no dropout either, or cached vectors would differ.
        return self

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder if self.config.encoder_config is None else self.encoder.get_input_embeddings()

    @torch.no_grad()  # Loading loses `requires_grad=False`; this keeps the encoder frozen regardless.
    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The masked mean of the last layer: (texts, length) ids without special tokens → (texts, width)."""
        if self.config.encoder_config is None:
            states = self.encoder(ids)
        else:
            ids, mask = frame_alone(ids, mask, self.config)
            states = self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return (states * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, labels: Tensor | None = None, **kwargs: Any
    ) -> SdeOutput:
        """Classify `tokenizer(arg1, arg2)`. Other tokenizer outputs, such as `token_type_ids`, are not needed."""
        ids, mask = split_arguments(input_ids, attention_mask, self.config)
        vectors = torch.stack([self.encode(ids[:, side], mask[:, side]) for side in (0, 1)], dim=1)
        output = self.head(vectors, labels)
        return output.to_tuple() if kwargs.get("return_dict") is False else output
