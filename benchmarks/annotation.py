"""How well `idrr annotate` does on GDTB's documents, rebuilt as natural text.

python -m benchmarks.annotation GDTB SENTENCES --split dev [--model RUN] [--int8]

SENTENCES is as for `benchmarks.extraction`. docs/annotate.md defines the scores.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.gdtb_documents import TYPES, GoldPair, gold_pairs, model_parser, read_documents, read_relations
from dataset_scripts.mining.labeller import class_of
from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.storage import write_json_lines
from idrr.scoring import score
from idrr_cli.main import main as idrr

NO_ANSWER = "no answer"
Row = dict | None


def annotated(texts: dict[str, str], flags: Sequence[str]) -> dict[tuple[str, int], dict]:
    """The command's rows, by document and the start of the second sentence."""
    with tempfile.TemporaryDirectory() as folder:
        table, output = Path(folder, "documents.jsonl"), Path(folder, "relations.jsonl")
        write_json_lines(table, ({"id": name, "text": text} for name, text in texts.items()))
        if status := idrr(["annotate", str(table), "--output", str(output), *flags]):
            raise SystemExit(status)
        return {(row["doc"], row["arg2_start"]): row for row in map(json.loads, output.read_bytes().splitlines())}


def scored(gold: list[list[str]], predicted: list[str], labels: Sequence[str]) -> dict:
    """`NO_ANSWER` is never gold, so it costs recall and is no class of the average."""
    majority = Counter(answers[0] for answers in gold).most_common(1)[0][0]
    baseline = score(gold, [majority] * len(gold), labels, resamples=0)
    return score(gold, predicted, [*labels, NO_ANSWER]) | {"majority": majority, "baseline": baseline["macro_f1"]}


def measure(matched: list[tuple[GoldPair, Row]]) -> dict:
    """`matched` has each gold pair with the row that divides the text where it does, if there is one."""
    types = [[TYPES[relation.type] for relation in pair.relations] for pair, _ in matched]
    senses = [
        [class_of(sense) for relation in pair.relations for sense in relation.senses if class_of(sense) in TOP_LEVEL]
        for pair, _ in matched
    ]
    rows = [row or {} for _, row in matched]
    labels = [row.get("label") or NO_ANSWER for row, gold in zip(rows, senses, strict=True) if gold]
    whole = [row and (row["arg1_start"], row["arg2_end"]) == (p.first.start, p.second.end) for p, row in matched]
    return {
        "pairs": len(matched),
        "boundaries": sum(map(bool, rows)),
        "whole": sum(map(bool, whole)),
        "Type": scored(types, [row.get("type", NO_ANSWER) for row in rows], list(dict.fromkeys(TYPES.values()))),
        "Sense": scored(list(filter(None, senses)), labels, TOP_LEVEL),
    }


def report(results: dict) -> str:
    lines = ["| | Pairs | Macro-F1 | 95% interval | Majority | F1 by class |", "|---|---|---|---|---|---|"]
    for name in ("Type", "Sense"):
        scores = results[name]
        low, high = scores["intervals"]["macro_f1"]
        classes = ", ".join(
            f"{label} {100 * scores['per_class'][label]['f1']:.1f}" for label in scores["macro_classes"]
        )
        lines.append(
            f"| {name} | {scores['n']} | {100 * scores['macro_f1']:.1f} | {100 * low:.1f} to {100 * high:.1f} | "
            f"{100 * scores['baseline']:.1f} ({scores['majority']}) | {classes} |"
        )
    found, whole = (f"{results[key] / results['pairs']:.1%} ({results[key]})" for key in ("boundaries", "whole"))
    return "\n".join([*lines, "", f"Boundaries found: {found}. Both sentences exactly as in the corpus: {whole}."])


def main() -> None:
    parser = model_parser(__doc__)
    parser.add_argument("--int8", action="store_true")
    flags = parser.parse_args()
    relations = read_relations(flags.gdtb, flags.split)
    documents = dict(read_documents(flags.gdtb, flags.sentences, relations))
    passed_on = ["--model", flags.model] * bool(flags.model) + ["--int8"] * flags.int8
    rows = annotated({name: document.text for name, document in documents.items()}, passed_on)
    matched = [
        (pair, rows.get((name, pair.second.start)))
        for name, document in documents.items()
        for pair in gold_pairs(document, relations[name])
    ]
    print(report(measure(matched)))


if __name__ == "__main__":
    main()
