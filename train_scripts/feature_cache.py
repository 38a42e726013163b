"""SDE's argument vectors, encoded once and kept on disk."""

import hashlib
import json
import logging
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from tqdm import tqdm

from dataset_scripts.errors import InputError
from dataset_scripts.storage import FORMAT_VERSION, atomic_path, cache_folder
from idrr.tokenization import arguments_of, batches_by_length, pad
from modeling_sde import SdeModel
from train_scripts.checkpoints import writing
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
    settings = config.encoder_config.to_dict() if config.encoder_config else {}
    settings = {name: value for name, value in settings.items() if name not in _INCIDENTAL}
    digest = hashlib.sha256(json.dumps([settings, config.cls_token_id, config.sep_token_id], sort_keys=True).encode())
    for _, tensor in sorted(model.encoder.state_dict().items()):
        digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()[:32]


def _key(tokens: Tokens) -> bytes:
    """Token ids stand for the text, the tokenizer and the truncation at once."""
    return hashlib.blake2b(np.array(tokens, dtype="<i4").tobytes(), digest_size=_KEY_BYTES).digest()


class FeatureCache:
    """Files are only ever added, whole and under new names, so a killed run loses little and runs can share them.

    Where two runs encoded the same text, whose last digits may then differ, the older file holds for everyone.
    """

    def __init__(self, model: SdeModel, folder: Path | None = None) -> None:
        self.model = model
        self.folder = (folder or cache_folder() / "features") / f"v{FORMAT_VERSION}-{encoder_fingerprint(model)}"
        self.encoded = 0

    def argument_vectors(
        self, sequences: Sequence[Sequence[int]], progress: bool = True, processes: PartialState | None = None
    ) -> torch.Tensor:
        """Tokenized pairs → (pairs, 2, width). Several `processes` that all call this share the encoding."""
        rows_by_key: dict[bytes, list[int]] = {}
        for row, text in enumerate(text for ids in sequences for text in self.texts_of(ids)):
            rows_by_key.setdefault(_key(text), []).append(row)
        vectors = torch.empty(2 * len(sequences), self.model.config.state_size)

        def encode(keys: Iterable[bytes]) -> None:
            rows = (rows_by_key[key][0] for key in keys)
            self._encode([self.texts_of(sequences[row // 2])[row % 2] for row in rows], progress)

        self._fill(vectors, rows_by_key)
        if processes and processes.num_processes > 1:
            # By key, since the processes may not see the same files at the same moment.
            encode(
                key for key in rows_by_key if int.from_bytes(key) % processes.num_processes == processes.process_index
            )
            processes.wait_for_everyone()
            self._fill(vectors, rows_by_key)
        if rows_by_key:
            encode(rows_by_key)
            self._fill(vectors, rows_by_key)
        if rows_by_key:
            raise InputError(f"{self.folder} was deleted or damaged while this run was writing to it. Run it again.")
        return vectors.unflatten(0, (-1, 2))

    def texts_of(self, ids: Sequence[int]) -> list[Tokens]:
        """A pair's two arguments as the encoder reads them."""
        config = self.model.config
        return [
            tuple(tokens[: config.max_argument_length]) or (config.unk_token_id,)
            for tokens in arguments_of(list(ids), config.sep_token_id)
        ]

    def store(self, texts: Sequence[Tokens], vectors: torch.Tensor) -> None:
        keys = torch.frombuffer(bytearray(b"".join(map(_key, texts))), dtype=torch.uint8).view(-1, _KEY_BYTES)
        with writing(self.folder), atomic_path(self.folder / f"{uuid.uuid4().hex}.safetensors") as scratch:
            save_file({"keys": keys, "vectors": vectors}, scratch, metadata={"format_version": str(FORMAT_VERSION)})

    def _fill(self, vectors: torch.Tensor, rows_by_key: dict[bytes, list[int]]) -> None:
        """Copy what the files hold into `vectors`, and take its keys out of `rows_by_key`."""
        for path in sorted(self.folder.glob("*.safetensors"), key=lambda path: (path.stat().st_mtime_ns, path)):
            if not rows_by_key:
                return
            try:
                with safe_open(path, "pt") as stored:
                    keys = [row.tobytes() for row in stored.get_tensor("keys").numpy()]
                    moves = [(row, place) for place, key in enumerate(keys) for row in rows_by_key.get(key, ())]
                    if moves:
                        rows, places = torch.tensor(moves).T
                        vectors[rows] = stored.get_tensor("vectors")[places]
            except (SafetensorError, OSError):
                logger.warning("Ignoring the damaged cache file %s; it can be deleted.", path)
                continue
            for key in keys:
                rows_by_key.pop(key, None)

    def _encode(self, texts: list[Tokens], progress: bool) -> None:
        texts.sort(key=lambda text: (len(text), text))
        total, model = sum(map(len, texts)), self.model
        disable = not (progress and texts)
        with tqdm(total=total, desc="Encoding", unit=" tokens", mininterval=bar_interval(), disable=disable) as bar:
            for start in range(0, len(texts), _TEXTS_PER_FILE):
                piece = texts[start : start + _TEXTS_PER_FILE]
                vectors = torch.empty(len(piece), model.config.state_size)
                for batch in batches_by_length([len(text) for text in piece]):
                    ids, mask = pad([piece[index] for index in batch], model.config.pad_token_id).values()
                    vectors[batch] = model.encode(ids.to(model.device), mask.to(model.device)).float().cpu()
                    bar.update(int(mask.sum()))
                self.store(piece, vectors)
                self.encoded += len(piece)
