"""An SDE run with `rl` at the paper's size, on SYNTHETIC text whose cached features are synthetic too.

    python -m benchmarks.selection_scale [--pairs 250000]

Other flags go to the run. Nothing is encoded, and the scores mean nothing.
"""

import argparse
import multiprocessing
import os
import random
import tempfile
from pathlib import Path

from benchmarks.scaling import measure
from dataset_scripts.storage import read_json, write_json_lines

_LABELS = ("Comparison", "Contingency", "Expansion", "Temporal")
_WORDS_PER_ARGUMENT = 20
_PAIRS_PER_FILE = 1024


def prepare(folder: Path, encoder: str, sizes: dict[str, int]) -> None:
    """Vectors are noise around a centre for each class. The pool has 40% of its labels drawn again."""
    import torch

    from idrr.models import create_model
    from idrr.tokenization import tokenize_pairs
    from train_scripts.feature_cache import FeatureCache

    model, tokenizer = create_model("sde", encoder)
    cache, generator = FeatureCache(model), random.Random(0)
    words = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha())
    torch.manual_seed(0)
    centres = 0.02 * torch.randn(len(_LABELS), 2, model.config.state_size)
    for name, size in sizes.items():
        texts = [" ".join(generator.choices(words, k=_WORDS_PER_ARGUMENT)) for _ in range(2 * size)]
        pairs, classes = list(zip(texts[::2], texts[1::2], strict=True)), torch.randint(len(_LABELS), (size,))
        for start in range(0, size, _PAIRS_PER_FILE):
            means = centres[classes[start : start + _PAIRS_PER_FILE]].flatten(0, 1)
            sequences = tokenize_pairs(tokenizer, pairs[start : start + _PAIRS_PER_FILE])
            cache.store([text for ids in sequences for text in cache.texts_of(ids)], torch.normal(means, 0.3))
            gaps = [cache.gap_text_of(ids, tokenizer.mask_token_id) for ids in sequences]
            cache.store(gaps, torch.normal(2 * means[::2], 0.3))
        labels = [_LABELS[label] for label in classes.tolist()]
        if name == "pool":
            labels = [generator.choice(_LABELS) if generator.random() < 0.4 else label for label in labels]
        rows = ({"arg1": a, "arg2": b, "label": label} for (a, b), label in zip(pairs, labels, strict=True))
        write_json_lines(folder / f"{name}.jsonl", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--pairs", type=int, default=250_000)
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["IDRR_CACHE"] = str(folder / "cache")
        # In a child, since the peak memory of the measured run starts from this process's.
        sizes = {"data/train": 12_000, "data/dev": 1_000, "pool": arguments.pairs}
        child = multiprocessing.Process(target=prepare, args=(folder, arguments.encoder, sizes))
        child.start()
        child.join()
        paths = [f"--data={folder / 'data'}", f"--pool={folder / 'pool.jsonl'}", f"--output_dir={folder / 'run'}"]
        command = ["-m", "train_scripts.train_sde", f"--encoder={arguments.encoder}", "--num_train_epochs=3"]
        seconds, megabytes = measure(*command, *paths, *flags)
        episodes = read_json(folder / "run/results.json")["selection"]
    print(f"{arguments.pairs:,} synthetic pairs: {seconds:.0f} s in all, and {megabytes * 2**20 / 1e9:.2f} GB.")
    for number, episode in enumerate(episodes, 1):
        print(f"Episode {number}: {episode['selector_seconds']:.1f} s, selected {episode['selector_share']:.0%}.")


if __name__ == "__main__":
    main()
