import ast
import json

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from model_cards import render_card
from tests.elsewhere import V1, code_blocks

AWKWARD = '<b>[x](y) | `z` *a* _b_ ~~c~~ www.d.org http://e.org &amp; $f\n# w\n---\n```\n"); print("'


@pytest.fixture
def results():
    return json.loads((V1 / "run/results.json").read_text())


def test_a_runs_card_has_its_scores_and_no_path(ipal_run):
    card = ModelCard.load(ipal_run / "README.md")
    scores = json.loads((ipal_run / "results.json").read_text())["scores"]
    assert card.data.pipeline_tag == "text-classification"
    assert {(each.dataset_split, each.metric_name): each.metric_value for each in card.data.eval_results} == {
        (split, title): scores[split][figure]
        for split in ("dev", "test")
        for figure, title in (("macro_f1", "Macro-F1"), ("accuracy", "Accuracy"))
    }
    assert f"| test | 40 | {100 * scores['test']['macro_f1']:.1f} (" in card.text
    assert str(ipal_run.parent) not in card.content


def test_a_card_gives_the_corpus_its_terms_and_its_credit(results):
    assert "does not name" in render_card(results)
    card = ModelCard(render_card(results | {"provenance": {"corpus": "gdtb", "encoder": "org/bert"}}))
    assert (card.data.base_model, card.data.language, card.data.eval_results[0].dataset_type) == (
        "org/bert",
        "en",
        "gdtb",
    )
    assert all(text in card.text for text in ("non-commercial", "Zeldes", "Zhou", "protocol own", "`any` convention"))
    assert "model-labelled" in render_card(results | {"provenance": {"corpus": "sample"}})


def test_a_run_without_a_test_split_and_sde_over_word_vectors_get_cards(results):
    del results["scores"]["test"]
    results["arguments"]["word_vectors"] = "/private/vectors.txt"
    card = render_card(results)
    assert "Class, on dev" in card and "SDE, over word vectors" in card and "/private" not in card


def test_labels_and_names_stay_text(results):
    def blocks(card):
        return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(card.text)

    def with_text(text):
        for report in results["scores"].values():
            report["labels"], report["per_class"] = [text], {text: next(iter(report["per_class"].values()))}
        return ModelCard(render_card(results | {"provenance": {"encoder": text}}, name=text, revision=text))

    plain, card = with_text("plain"), with_text(AWKWARD)
    assert card.data.base_model == card.data.model_name == AWKWARD
    assert [(block.type, [part.type for part in block.children or ()]) for block in blocks(card)] == [
        (block.type, [part.type for part in block.children or ()]) for block in blocks(plain)
    ]
    assert sum(part.content.count(AWKWARD) for block in blocks(card) for part in block.children or ()) == 3
    constants = [
        [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
        for _, code in code_blocks(card.text)
    ]
    assert [values.count(AWKWARD) for values in constants] == [2, 4]
