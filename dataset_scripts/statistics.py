"""An account of every record of a corpus."""

from collections import Counter
from itertools import combinations
from typing import Any

from dataset_scripts.corpus import Corpus
from dataset_scripts.pool import pair_key
from dataset_scripts.tasks import is_pdtb2
from dataset_scripts.text_table import text_table

# Implicit relations under the Ji split, by PDTB release and task. docs/protocols.md gives the sources.
_PUBLISHED = {
    (2, "4way"): {"train": 12_632, "dev": 1_183, "test": 1_046},
    (2, "level2"): {"test": 1_039},
    (3, "4way"): {"test": 1_474},
}


def shared_pairs(corpus: Corpus) -> dict[str, int]:
    pairs = {split: {pair_key(example.relation) for example in examples} for split, examples in corpus.splits.items()}
    return {f"{a} and {b}": count for a, b in combinations(pairs, 2) if (count := len(pairs[a] & pairs[b]))}


def warnings_about(corpus: Corpus) -> list[str]:
    warnings = [f"Pairs shared between {splits}: {count:,}." for splits, count in shared_pairs(corpus).items()]
    if corpus.source.format != "table" and any(not relation.type for relation in corpus.source.relations):
        warnings.append("This release gives no relation types, so explicit relations are mixed in with the implicit.")
    if message := corpus.bad_rows_message():
        warnings.append(message)
    return warnings


def _published(corpus: Corpus) -> dict[str, int]:
    if corpus.protocol != "ji" or corpus.relation_types != ("Implicit",):
        return {}
    release = 2 if is_pdtb2(corpus.source.relations, corpus.source.format) else 3
    return _PUBLISHED.get((release, corpus.task.name), {})


def corpus_statistics(corpus: Corpus) -> dict[str, Any]:
    """`records` is the sum of the splits' totals and of `skipped`. A relation counts under its first label."""
    splits = {}
    for split, examples in corpus.splits.items():
        counts = Counter(example.labels[0] for example in examples)
        splits[split] = {
            "total": len(examples),
            "labels": {label: counts[label] for label in corpus.task.labels},
            "multi_sense": sum(len(example.labels) > 1 for example in examples),
        }
    return {
        "format": corpus.source.format,
        "protocol": corpus.protocol_name,
        "task": corpus.task.name,
        "records": len(corpus.source.relations),
        "splits": splits,
        "explicit": {split: len(corpus.explicit.get(split, [])) for split in corpus.splits or corpus.explicit},
        "skipped": dict(Counter(reason for _, reason in corpus.skipped).most_common()),
        "shared_pairs": shared_pairs(corpus),
        "published": _published(corpus),
    }


def format_statistics(statistics: dict[str, Any]) -> str:
    splits = statistics["splits"]
    kept = sum(split["total"] for split in splits.values())
    parts = [
        f"{statistics['records']:,} records ({statistics['format']}): {kept:,} kept for the {statistics['task']} task "
        f"under the {statistics['protocol']} protocol"
    ]
    if splits:
        labels = next(iter(splits.values()))["labels"]
        rows = [["", *splits], *([label, *(split["labels"][label] for split in splits.values())] for label in labels)]
        rows.append(["total", *(split["total"] for split in splits.values())])
        if statistics["published"]:
            rows.append(["published total", *(statistics["published"].get(name, "-") for name in splits)])
        rows.append(["with several labels", *(split["multi_sense"] for split in splits.values())])
        rows.append(["explicit relations", *statistics["explicit"].values()])
        parts.append(text_table(rows))
    if statistics["skipped"]:
        parts.append(text_table([["skipped", "records"], *statistics["skipped"].items()]))
    return "\n\n".join(parts)
