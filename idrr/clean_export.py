"""What may be published of a model: weights, config, tokenizer, code and card.

All of it is written afresh. Nothing is copied from a run's folder, which holds predictions and local paths.
"""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import PreTrainedTokenizerBase

from dataset_scripts.errors import InputError
from idrr.adapter import is_adapter, model_source
from idrr.clean_config import without_paths
from idrr.models import RelationModel, load_model
from idrr.provenance import recover_card_facts
from idrr.runs import RESULTS_FILE, read_results
from model_cards import render_card

logger = logging.getLogger("idrr")


class Export:
    """A model with what its card tells. `results` may lack scores, or be empty."""

    def __init__(self, model: RelationModel, tokenizer: PreTrainedTokenizerBase, results: Mapping[str, Any]) -> None:
        self.model, self.tokenizer, self.results = model, tokenizer, results
        if model.config.encoder_config is None and results.get("provenance", {}).get("corpus_words", True):
            logger.warning(
                "warning: this model's tokenizer lists single words of its training text, names among them. "
                "Training with --corpus_words false leaves them out."
            )

    @classmethod
    def of_run(cls, run: Path) -> "Export":
        """`run` is a finished run, or any folder with a saved model and its tokenizer. An adapter is merged."""
        run = Path(model_source(run))
        if not (run / "config.json").is_file() and not is_adapter(run):
            found = "no config.json there" if run.is_dir() else "no such folder"
            raise InputError(f"Expected a finished run or a saved model at {str(run)!r}; found {found}.")
        results = read_results(run) or {}
        try:
            if results:
                results = recover_card_facts(results) | results
                render_card(results)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{run / RESULTS_FILE}: expected a run's results, but cannot make a card of them ({error!r}). "
                "Move that file away to push the model without its scores."
            ) from error
        return cls(*load_model(run), results)

    @contextmanager
    def written(self, name: str, revision: str | None = None) -> Iterator[Path]:
        """A temporary folder of the files, with a card that loads the model as `name`."""
        with TemporaryDirectory(prefix="idrr-export-") as scratch:
            folder = Path(scratch)
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            for path in (folder / "config.json", folder / "tokenizer_config.json"):
                path.write_text(json.dumps(without_paths(json.loads(path.read_bytes())), indent=2) + "\n")
            card = render_card(self.results, self.model.config.to_dict(), name, revision)
            (folder / "README.md").write_text(card, encoding="utf-8")
            yield folder
