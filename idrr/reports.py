"""The full report on one split of a corpus, and its form as text."""

from collections.abc import Sequence
from typing import Any

from dataset_scripts.corpus import Corpus
from dataset_scripts.tasks import choose_task
from dataset_scripts.text_table import text_table
from idrr.calibration import calibration_error
from idrr.predictor import Prediction
from idrr.scoring import CONVENTIONS, score

_BRIEF = ("n", "accuracy", "macro_f1", "f1", "macro_classes")
_FIGURES = {"f1": "F1", "macro_f1": "macro-F1", "accuracy": "accuracy"}


def split_report(
    corpus: Corpus, split: str, predicted: Sequence[str], multi_sense: str = "any", macro_over: str = "gold"
) -> dict[str, Any]:
    examples, task = corpus.split(split), corpus.task

    def scores(rows: Sequence[int], **settings: Any) -> dict[str, Any]:
        settings = {"multi_sense": multi_sense, "macro_over": macro_over, "positive": task.positive, **settings}
        return score([examples[row].labels for row in rows], [predicted[row] for row in rows], task.labels, **settings)

    def brief(rows: Sequence[int], **settings: Any) -> dict[str, Any]:
        return {name: value for name, value in scores(rows, resamples=0, **settings).items() if name in _BRIEF}

    everything = range(len(examples))
    report = {
        "split": split,
        "task": task.name,
        "protocol": corpus.protocol_name,
        "relation_types": sorted({example.relation.type or "untyped" for example in examples}),
        **scores(everything),
        "multi_sense_relations": sum(len(example.labels) > 1 for example in examples),
        "by_convention": {name: brief(everything, multi_sense=name) for name in CONVENTIONS},
    }
    for attribute in ("genre", "scope"):
        groups: dict[str, list[int]] = {}
        for row, example in enumerate(examples):
            if value := getattr(example.relation, attribute):
                groups.setdefault(value, []).append(row)
        report[f"by_{attribute}"] = {value: brief(groups[value]) for value in sorted(groups)}
    return report


def prediction_report(
    corpus: Corpus,
    split: str,
    predictions: Sequence[Prediction],
    config: Any,
    multi_sense: str = "any",
    macro_over: str = "gold",
) -> dict[str, Any]:
    """`split_report`, with a check of what else the model's `config` promises: calibration, and level-2 senses."""
    examples = corpus.split(split)
    report = split_report(corpus, split, [each.label for each in predictions], multi_sense, macro_over)
    if getattr(config, "temperature", None) is not None:
        counted = slice(1 if multi_sense == "first" else None)
        correct = [each.label in example.labels[counted] for each, example in zip(predictions, examples, strict=True)]
        report["calibration_error"] = calibration_error([each.scores[each.label] for each in predictions], correct)
    if corpus.task.name == "4way" and corpus.source.format != "conll" and any(each.sense for each in predictions):
        task = choose_task("level2", [example.relation for example in examples], corpus.source.format)
        rows = [
            (gold, each.sense or each.label)
            for each, example in zip(predictions, examples, strict=True)
            if (gold := task.gold_labels(example.relation))
        ]
        if rows:
            gold_senses, senses = zip(*rows, strict=True)
            # A sense outside the inventory is wrong, and has no class of its own in the average.
            labels = list(dict.fromkeys([*task.labels, *senses]))
            level2 = score(gold_senses, senses, labels, multi_sense=multi_sense, resamples=0)
            report["level2"] = {name: value for name, value in level2.items() if name in _BRIEF}
    return report


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"


def format_report(report: dict[str, Any], details: bool = True) -> str:
    """`details` adds the confusion matrix and the scores by group."""
    figures = [name for name in _FIGURES if name in report]
    labels, covered = report["labels"], report["macro_classes"]
    lines = [
        f"{report['split']}: {report['n']:,} relations ({', '.join(report['relation_types'])}), "
        f"task {report['task']}, protocol {report['protocol']}",
        f"Convention: {report['multi_sense']} ({CONVENTIONS[report['multi_sense']]}); "
        f"{report['multi_sense_relations']} relations have several labels",
        f"The macro average covers {len(covered)} of {len(labels)} classes"
        + (f", without {', '.join(label for label in labels if label not in covered)}" if covered != labels else ""),
    ]
    if "calibration_error" in report:
        lines.append(f"Calibration error: {report['calibration_error']:.3f}")
    if level2 := report.get("level2"):
        lines.append(
            f"Level-2 senses: macro-F1 {_percent(level2['macro_f1'])} over {len(level2['macro_classes'])} classes, "
            f"accuracy {_percent(level2['accuracy'])}, on {level2['n']:,} relations"
        )
    tables = [
        [["", "score", "95% interval"]]
        + [
            [_FIGURES[name], _percent(report[name]), " to ".join(map(_percent, report["intervals"][name]))]
            for name in figures
        ],
        [["class", "precision", "recall", "F1", "support"]]
        + [
            [label, *(_percent(row[name]) for name in ("precision", "recall", "f1")), row["support"]]
            for label, row in report["per_class"].items()
        ],
        [["gold \\ predicted", *range(1, len(labels) + 1)]]
        + [[f"{number} {label}", *report["confusion_matrix"][number - 1]] for number, label in enumerate(labels, 1)],
    ]
    for group, title in (("by_convention", "convention"), ("by_scope", "sentences"), ("by_genre", "genre")):
        if report[group] and (group != "by_convention" or report["multi_sense_relations"]):
            tables.append(
                [[title, "n", *(_FIGURES[name] for name in figures), "classes"]]
                + [
                    [value, row["n"], *(_percent(row[name]) for name in figures), len(row["macro_classes"])]
                    for value, row in report[group].items()
                ]
            )
    return "\n\n".join(["\n".join(lines), *map(text_table, tables if details else tables[:2])])
