import html
import json

from huggingface_hub import ModelCard

from model_cards import render_card


def test_a_runs_card_has_its_scores_and_no_path(ipal_run):
    card = ModelCard.load(ipal_run / "README.md")
    test = json.loads((ipal_run / "results.json").read_text())["scores"]["test"]
    assert card.data.pipeline_tag == "text-classification"
    assert f"| test | 40 | {100 * test['macro_f1']:.1f} |" in card.text
    assert str(ipal_run.parent) not in card.content


def test_labels_stay_text(ipal_run):
    results = json.loads((ipal_run / "results.json").read_text())
    results["scores"]["dev"]["labels"] = [label := "<b>[x](y) | `z`\n# w"]
    card = render_card(results)
    assert label in html.unescape(card)
    assert not any(piece in card for piece in ("<b>", "[x]", "`z`", "# w"))
