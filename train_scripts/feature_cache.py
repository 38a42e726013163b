"""SDE's argument vectors, encoded once and kept on disk."""

import hashlib
import json
import logging
import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from tqdm import tqdm

from dataset_scripts.storage import FORMAT_VERSION, atomic_path, cache_folder
from idrr.tokenization import arguments_of, batches_by_length, pad
from modeling_sde import SdeModel
from train_scripts.console import bar_interval

logger = logging.getLogger("idrr")

Tokens = tuple[int, ...]
_TEXTS_PER_FILE = 2048
_KEY_BYTES = 16
# Where a config came from and which library wrote it change no vector.
_INCIDENTAL = ("_name_or_path", "transformers_version", "architectures")


def encoder_fingerprint(model: SdeModel) -> str:
    """A digest of the weights and settings themselves: a name can come to mean other weights."""
    config = model.config
    settings = {name: value for name, value in config.encoder_config.to_dict().items() if name not in _INCIDENTAL}
    digest = hashlib.sha256(json.dumps([settings, config.cls_token_id, config.sep_token_id], sort_keys=True).encode())
    for _, tensor in sorted(model.encoder.state_dict().items()):
        digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()[:32]


def _key(tokens: Tokens) -> bytes:
    """Token ids stand for the text, the tokenizer and the truncation at once."""
    return hashlib.blake2b(np.array(tokens, dtype="<i4").tobytes(), digest_size=_KEY_BYTES).digest()


class FeatureCache:
    """Files are only ever added, whole and under new names, so a killed run loses little and runs can share them."""

    def __init__(self, model: SdeModel, folder: Path | None = None) -> None:
        self.model = model
        self.folder = (folder or cache_folder() / "features") / f"v{FORMAT_VERSION}-{encoder_fingerprint(model)}"
        self.encoded = 0

    def argument_vectors(self, sequences: Sequence[list[int]], progress: bool = True) -> torch.Tensor:
        """Tokenized pairs → (pairs, 2, width)."""
        config = self.model.config
        texts = [
            tuple(tokens[: config.max_argument_length]) or (config.unk_token_id,)
            for ids in sequences
            for tokens in arguments_of(ids, config.sep_token_id)
        ]
        keys = [_key(text) for text in texts]
        vectors = self._read(set(keys))
        missing = sorted(
            {text for text, key in zip(texts, keys, strict=True) if key not in vectors}, key=lambda t: (len(t), t)
        )
        with tqdm(
            total=sum(map(len, missing)),
            desc="Encoding",
            unit=" tokens",
            mininterval=bar_interval(),
            disable=not (progress and missing),
        ) as bar:
            for start in range(0, len(missing), _TEXTS_PER_FILE):
                vectors |= self._encode_and_store(missing[start : start + _TEXTS_PER_FILE], bar)
        return torch.stack([vectors[key] for key in keys]).unflatten(0, (-1, 2))

    def _read(self, wanted: set[bytes]) -> dict[bytes, torch.Tensor]:
        vectors: dict[bytes, torch.Tensor] = {}
        for path in sorted(self.folder.glob("*.safetensors")):
            try:
                with safe_open(path, "pt") as stored:
                    keys = [row.tobytes() for row in stored.get_tensor("keys").numpy()]
                    if rows := [row for row, key in enumerate(keys) if key in wanted]:
                        vectors |= zip((keys[row] for row in rows), stored.get_tensor("vectors")[rows], strict=True)
            except (SafetensorError, OSError):
                logger.warning("Ignoring the damaged cache file %s; it can be deleted.", path)
        return vectors

    def _encode_and_store(self, texts: list[Tokens], bar: tqdm) -> dict[bytes, torch.Tensor]:
        vectors = torch.empty(len(texts), self.model.config.encoder_config.hidden_size)
        for batch in batches_by_length([len(text) for text in texts]):
            ids, mask = pad([texts[index] for index in batch], self.model.config.pad_token_id).values()
            vectors[batch] = self.model.encode(ids.to(self.model.device), mask.to(self.model.device)).float().cpu()
            bar.update(int(mask.sum()))
        self.encoded += len(texts)
        keys = [_key(text) for text in texts]
        tensors = {
            "keys": torch.frombuffer(bytearray(b"".join(keys)), dtype=torch.uint8).view(-1, _KEY_BYTES),
            "vectors": vectors,
        }
        with atomic_path(self.folder / f"{uuid.uuid4().hex}.safetensors") as scratch:
            save_file(tensors, scratch, metadata={"format_version": str(FORMAT_VERSION)})
        return dict(zip(keys, vectors, strict=True))
