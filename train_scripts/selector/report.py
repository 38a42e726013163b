"""What a selector did in a run: a row for each row of the pool, the keep rate by connective, and a plot."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from dataset_scripts.pool import PoolRow
from dataset_scripts.storage import atomic_path

_CONNECTIVES_PLOTTED = 26
_BALANCE = "selector_balance_"


def selection_rows(pool: Sequence[PoolRow], scores: torch.Tensor) -> Iterator[dict[str, Any]]:
    """`scores` has one entry for each row that was not dropped."""
    remaining = iter(scores.tolist())
    for row in pool:
        score = 0.0 if row.dropped else next(remaining)
        entry = {"id": row.relation.id, "label": row.label, "selected": score > 0.5, "score": score}
        entry |= {"connective": row.relation.connective} if row.relation.connective else {}
        yield entry | ({"reason": row.dropped} if row.dropped else {})


def keep_rates(pool: Sequence[PoolRow], selected: torch.Tensor) -> dict[str, dict[str, float]]:
    """By connective, commonest first, over the rows that were not dropped."""
    connectives = [row.relation.connective.lower() for row in pool if not row.dropped]
    kept = Counter(connective for connective, keep in zip(connectives, selected.tolist(), strict=True) if keep)
    return {
        connective: {"rows": rows, "keep_rate": kept[connective] / rows}
        for connective, rows in Counter(connectives).most_common()
        if connective
    }


def verdict(episode: Mapping[str, float]) -> str | None:
    """The guard's last finding, in words."""
    if "selector_guard_passed" not in episode:
        return None
    gain = f"{episode['selector_held_out_gain']:+.4f} (standard error {episode['selector_held_out_error']:.4f})"
    if not episode["selector_guard_passed"]:
        return f"The selector ended by choosing nothing: its held-out gain in reward was only {gain}."
    return (
        f"The selector ended by keeping {episode['selector_share']:.0%} of the pool, for a held-out gain in reward of "
        f"{gain}. `reproduce.py sde-selection` measures whether that raises the score."
    )


def plot_selection(
    path: Path, history: Sequence[Mapping[str, float]], rates: Mapping[str, Mapping[str, float]]
) -> None:
    # Here, since matplotlib is slow to import and most runs draw nothing.
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    series = {
        "Reward": {"reward": "selector_reward", "on held-out dev": "selector_held_out_gain"},
        "Share of the pool selected": {"share": "selector_share"},
        "Class balance of the selection": {
            name.removeprefix(_BALANCE): name for name in history[-1] if name.startswith(_BALANCE)
        },
    }
    # Labels and connectives are users' text, in which `$` starts no formula.
    with rc_context({"text.parse_math": False}), atomic_path(path) as scratch:
        figure = Figure(figsize=(11, 7))
        figure.subplots_adjust(left=0.12, right=0.97, top=0.95, bottom=0.08, hspace=0.35, wspace=0.25)
        *panels, bars = figure.subplots(2, 2).flat
        for panel, (title, keys) in zip(panels, series.items(), strict=True):
            keys = {name: key for name, key in keys.items() if key in history[-1]}
            episodes = range(1, len(history) + 1)
            lines = [
                panel.plot(episodes, [entry.get(key) for entry in history], marker="os^vD"[number % 5], markersize=4)[0]
                for number, key in enumerate(keys.values())
            ]
            panel.set(title=title, xlabel="Episode", ylim=None if title == "Reward" else (-0.03, 1.03))
            panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            if len(lines) > 1:
                panel.legend(lines, list(keys), fontsize=8)
        shown = list(rates.items())[:_CONNECTIVES_PLOTTED][::-1]
        bars.barh(range(len(shown)), [rate["keep_rate"] for _, rate in shown])
        bars.set_yticks(range(len(shown)), [f"{name[:16]} ({rate['rows']:,})" for name, rate in shown], fontsize=7)
        bars.set(title="Keep rate by connective (rows)" if shown else "The pool names no connectives", xlim=(0, 1))
        figure.savefig(scratch, format="png")
