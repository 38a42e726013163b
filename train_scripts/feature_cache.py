"""A frozen encoder's vectors, encoded once and kept on disk."""

import hashlib
import json
import logging
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from tqdm import tqdm

from dataset_scripts.errors import InputError
from dataset_scripts.storage import FORMAT_VERSION, atomic_path, cache_folder
from idrr.models import RelationModel
from idrr.tokenization import arguments_of, batches_by_length, pad
from modeling_sde.pairs import frame_alone
from train_scripts.checkpoints import writing
from train_scripts.console import bar_interval
from train_scripts.selector.gap import around_gap

logger = logging.getLogger("idrr")

Tokens = tuple[int, ...]
Encode = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
_TEXTS_PER_FILE = 2048
_KEY_BYTES = 16
# Where a config came from and which library wrote it change no vector.
_INCIDENTAL = ("_name_or_path", "transformers_version", "architectures")


def encoder_fingerprint(model: RelationModel) -> str:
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

    def __init__(
        self,
        model: RelationModel,
        folder: Path | None = None,
        progress: bool = True,
        processes: PartialState | None = None,
    ) -> None:
        """Several `processes` that all ask for the same vectors share the encoding."""
        self.model, self.progress, self.processes = model, progress, processes
        self.folder = (folder or cache_folder() / "features") / f"v{FORMAT_VERSION}-{encoder_fingerprint(model)}"
        self.encoded = 0

    def argument_vectors(self, sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        """Tokenized pairs → SDE's (pairs, 2, width)."""
        vectors = self._vectors(
            2 * len(sequences), lambda row: self.texts_of(sequences[row // 2])[row % 2], self.model.encode
        )
        return vectors.unflatten(0, (-1, 2))

    def gap_vectors(self, sequences: Sequence[Sequence[int]], mask_token_id: int) -> torch.Tensor:
        """Tokenized pairs → (pairs, width), the last layer's state at a mask between the arguments."""

        @torch.no_grad()
        def encode(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            ids, mask = frame_alone(ids, mask, self.model.config)
            states = self.model.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
            return states[ids == mask_token_id]

        return self._vectors(len(sequences), lambda row: self.gap_text_of(sequences[row], mask_token_id), encode)

    def texts_of(self, ids: Sequence[int]) -> list[Tokens]:
        """A pair's two arguments as the encoder reads them."""
        config = self.model.config
        return [
            tuple(tokens[: config.max_argument_length]) or (config.unk_token_id,)
            for tokens in arguments_of(list(ids), config.sep_token_id)
        ]

    def gap_text_of(self, ids: Sequence[int], mask_token_id: int) -> Tokens:
        """No argument holds a special token, so this is never an argument's key."""
        first, second = arguments_of(list(ids), self.model.config.sep_token_id)
        return around_gap(first, second, mask_token_id, self.model.config.max_argument_length)

    def _vectors(self, count: int, text_of: Callable[[int], Tokens], encode: Encode) -> torch.Tensor:
        missing: dict[bytes, list[int]] = {}
        for row in range(count):
            missing.setdefault(_key(text_of(row)), []).append(row)
        vectors = torch.empty(count, self.model.config.state_size)
        self._fill(vectors, missing)
        if self.processes and (ranks := self.processes.num_processes) > 1:
            # By key, since the processes may not see the same files at the same moment.
            share = [
                rows for key, rows in missing.items() if int.from_bytes(key) % ranks == self.processes.process_index
            ]
            self._encode([text_of(rows[0]) for rows in share], encode)
            self.processes.wait_for_everyone()
            self._fill(vectors, missing)
        if missing:
            self._encode([text_of(rows[0]) for rows in missing.values()], encode)
            self._fill(vectors, missing)
        if missing:
            raise InputError(f"{self.folder} was deleted or damaged while this run was writing to it. Run it again.")
        return vectors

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

    def _encode(self, texts: list[Tokens], encode: Encode) -> None:
        texts.sort(key=lambda text: (len(text), text))
        total, model = sum(map(len, texts)), self.model
        disable = not (self.progress and texts)
        with tqdm(total=total, desc="Encoding", unit=" tokens", mininterval=bar_interval(), disable=disable) as bar:
            for start in range(0, len(texts), _TEXTS_PER_FILE):
                piece = texts[start : start + _TEXTS_PER_FILE]
                vectors = torch.empty(len(piece), model.config.state_size)
                for batch in batches_by_length([len(text) for text in piece]):
                    ids, mask = pad([piece[index] for index in batch], model.config.pad_token_id).values()
                    vectors[batch] = encode(ids.to(model.device), mask.to(model.device)).float().cpu()
                    bar.update(int(mask.sum()))
                self.store(piece, vectors)
                self.encoded += len(piece)
