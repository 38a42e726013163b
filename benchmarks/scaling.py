"""How loading time and `predict`'s memory grow at ten times the size, on made-up data.

python -m benchmarks.scaling [--size 40000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.made_up_corpus import WRITERS, make_corpus

GROWTH = 10


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a fresh Python process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report(name: str, unit: str, small: float, large: float) -> None:
    print(f"| {name} | {small:.1f} {unit} | {large:.1f} {unit} | {large / small:.2f} |", flush=True)


def prediction_memory(size: int, folder: Path) -> None:
    # Built in a child, and measured before any corpus is made: a child's peak starts from its parent's memory.
    build = (
        "import sys, idrr, transformers, tests.tiny as tiny; transformers.logging.disable_progress_bar();"
        "parts = idrr.create_model('ipal', tiny.save_encoder('bert', sys.argv[1] + '/encoder'));"
        "[part.save_pretrained(sys.argv[1] + '/model') for part in parts]"
    )
    measure("-c", build, folder)
    peaks = []
    for count in (size, GROWTH * size):
        with (folder / "pairs.csv").open("w") as stream:
            stream.write("id,arg1,arg2\n")
            stream.writelines(f"{n},the baker sold {n} barges,hence the mill {n}\n" for n in range(count))
        peaks.append(measure("-m", "idrr_cli", "predict", "--model", folder / "model", folder / "pairs.csv")[1])
    report("`idrr predict`, peak memory", "MB", *peaks)


def loading_time(size: int, folder: Path) -> None:
    corpora = [make_corpus(count) for count in (size, GROWTH * size)]
    for name, write in WRITERS.items():
        paths = [write(documents, folder / f"{name}-{n}") for n, documents in enumerate(corpora)]
        report(f"`idrr stats`, {name}", "s", *(measure("-m", "idrr_cli", "stats", path)[0] for path in paths))
        if name == "standoff":
            build = "import sys, dataset_scripts.pdtb as b; b.datasets.disable_progress_bars();"
            build += "b.load_corpus(sys.argv[1], cache_dir=sys.argv[2])"
            report(f"`datasets` builder, {name}", "s", *(measure("-c", build, path, folder / "c")[0] for path in paths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=40_000)
    size = parser.parse_args().size
    print(f"| | {size:,} | {GROWTH * size:,} | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        prediction_memory(size, Path(folder))
        loading_time(size, Path(folder))


if __name__ == "__main__":
    main()
