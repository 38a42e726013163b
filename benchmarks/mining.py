"""How mining's time and memory grow at ten times the input, on synthetic text in one gzip file.

python -m benchmarks.mining [--sentences 50000] [--num_proc 2]
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.made_up_text import make_paragraphs

GROWTH = 10
SCRIPT = Path(__file__).parent.parent / "train_scripts" / "build_pool.py"
READ_POOL = "import sys, dataset_scripts.pool as p, dataset_scripts.corpus as c;"
READ_POOL += "p.read_pool(sys.argv[1], c.read_corpus('sample'))"


def measure(*arguments: object) -> tuple[float, float]:
    """CPU seconds of a fresh Python process and its workers, and the peak megabytes of the largest of them."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def mine(sentences: int, processes: int, folder: Path) -> dict[str, float]:
    text, pool = folder / f"{sentences}.txt.gz", folder / str(sentences)
    with gzip.open(text, "wt", compresslevel=1) as stream:
        stream.writelines(make_paragraphs(sentences))
    mining = measure(SCRIPT, "--text", text, "--output_dir", pool, "--num_proc", processes)
    names = ("Mining, CPU seconds", "Mining, peak MB", "`read_pool`, CPU seconds", "`read_pool`, peak MB")
    figures = dict(zip(names, (*mining, *measure("-c", READ_POOL, pool)), strict=True))
    return {"Pairs": json.loads((pool / "pool.json").read_text())["pairs"], **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=50_000)
    parser.add_argument("--num_proc", type=int, default=2)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (mine(times * flags.sentences, flags.num_proc, Path(folder)) for times in (1, GROWTH))
    print(f"| Sentences | {flags.sentences:,} | {GROWTH * flags.sentences:,} | Ratio |\n|---|---|---|---|")
    for name in small:
        digits = int("seconds" in name)
        print(f"| {name} | {small[name]:,.{digits}f} | {large[name]:,.{digits}f} | {large[name] / small[name]:.2f} |")


if __name__ == "__main__":
    main()
