"""Figures 3 and 4 of the IPAL paper: attention against marked words."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dataset_scripts.storage import atomic_path, write_json
from idrr.attention_analysis import DEPTH, MarkedPair, analyse_attention, baseline_attention
from idrr.predictor import Predictor
from train_scripts.experiments.markdown import markdown_table

_SHOWN_DEPTHS = (1, 3, 5, 10)
_BASELINES = ("uniform", "random", "uniform over tokens")


def attention_report(systems: Mapping[str, Sequence[Path]], pairs: Sequence[MarkedPair], folder: Path) -> str:
    """`systems` has each system's runs, which are averaged. Writes the figures and their numbers to `folder`."""
    measured: dict[str, list[dict[str, Any]]] = {}
    for name, runs in systems.items():
        for run in runs:
            summaries = analyse_attention(Predictor.from_pretrained(run), pairs)
            measured.setdefault("uniform over tokens", []).append(summaries.pop("token_count"))
            for kind, summary in summaries.items():
                label = re.sub(r"[^\w.+-]", "_", name).strip("_") + ": " + kind.removesuffix("_attention")
                measured.setdefault(label, []).append(summary)
    means = {
        name: {key: np.mean([summary[key] for summary in summaries], axis=0).tolist() for key in summaries[0]}
        for name, summaries in measured.items()
    }
    means = dict(sorted((means | baseline_attention(pairs)).items(), key=lambda item: item[0] in _BASELINES))
    write_json(folder / "attention.json", {"pairs": len(pairs), "attention": means})
    _draw(means, folder)

    header = ["attention", *(f"NDCG@{k}" for k in _SHOWN_DEPTHS), "marked", "ordinary", "divergence"]
    rows = [
        [name, *(f"{row['ndcg'][k - 1]:.2f}" for k in _SHOWN_DEPTHS), *(f"{row[key]:z.3f}" for key in header[-3:])]
        for name, row in means.items()
    ]
    return (
        f"Attention against the marked words of {len(pairs)} pairs. "
        "`marked` and `ordinary` are a word's mean weight.\n\n"
        f"{markdown_table(header, rows)}\n\n![NDCG at each depth](ndcg.png)\n![Mean weights](dominance.png)\n"
    )


def _draw(means: dict[str, dict[str, Any]], folder: Path) -> None:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context("tableau-colorblind10"):
        figures = {name: Figure(figsize=(6.4, 4), layout="constrained") for name in ("ndcg", "dominance")}
        curves, bars = (figure.subplots() for figure in figures.values())
        for number, (name, row) in enumerate(means.items()):
            line = ":" if name in _BASELINES else "-"
            curves.plot(range(1, DEPTH + 1), row["ndcg"], linestyle=line, marker="os^Dv<>Ph"[number % 9], label=name)
        curves.set(xlabel="k", ylabel="NDCG@k", xticks=range(1, DEPTH + 1), title="Do marked words rank first?")
        curves.legend()

        places = np.arange(len(means))
        marked = bars.barh(places - 0.2, [row["marked"] for row in means.values()], 0.4, label="marked words")
        bars.barh(places + 0.2, [row["ordinary"] for row in means.values()], 0.4, label="ordinary words", hatch="//")
        bars.bar_label(marked, [f"{row['divergence']:+z.3f}" for row in means.values()], padding=3)
        bars.set_yticks(places, list(means))
        bars.set(xlabel="mean weight of a word", title="Do marked words weigh more?", xmargin=0.2)
        bars.invert_yaxis()
        figures["dominance"].legend(loc="outside lower center", ncols=2)
        for name, figure in figures.items():
            with atomic_path(folder / f"{name}.png") as scratch:
                figure.savefig(scratch, format="png", dpi=110)
