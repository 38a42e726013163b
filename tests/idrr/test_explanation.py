"""The page, in a real browser."""

import shutil

import pytest

from idrr import Predictor, create_model, explain
from tests.tiny import write_rows

MARKUP = "<img src=x onerror=\"document.title='ran'\"> </span><script>document.title='ran'</script> &amp; a"


@pytest.fixture(scope="module")
def page():
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        yield browser.new_page(viewport={"width": 320, "height": 640}, offline=True)
        browser.close()


def test_the_command_writes_a_page_that_fits_a_phone(page, idrr, ipal_run, tmp_path):
    rows = [
        {"arg1": "the baker sold a barge", "arg2": "hence the mill", "label": "contingency.cause"},
        {"arg1": "w" * 90, "arg2": "afterwards " + "the mill " * 30},
    ]
    assert (
        idrr(
            "explain", "--model", ipal_run, write_rows(tmp_path / "p.jsonl", rows), "--output", tmp_path / "p.html"
        ).status
        == 0
    )
    (second,) = Predictor.from_pretrained(ipal_run).predict([(rows[1]["arg1"], rows[1]["arg2"])])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "p.html").as_uri())

    assert requests == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.locator("h2").all_inner_texts() == ["Contingency gold: Contingency (right)", second.label]
    first = page.locator("section").first
    assert first.locator("h3").all_inner_texts() == ["Self-attention", "Interactive attention", "Probabilities"]
    assert sum(float(text[:-1]) for text in first.locator(".share").all_inner_texts()) == pytest.approx(100, abs=0.3)
    assert page.locator(".unread").count() == 2 * (61 - 21)

    words = (
        first.locator(".argument")
        .first.locator(".word")
        .evaluate_all("words => words.map(word => [parseFloat(word.title), getComputedStyle(word).backgroundColor])")
    )
    hues, opacities = zip(*(colour[:-1].rsplit(",", 1) for _, colour in sorted(words)), strict=True)
    assert len(set(hues)) == 1
    assert float(opacities[0]) < float(opacities[-1])
    assert list(opacities) == sorted(opacities, key=float)


def test_markup_stays_text_in_a_notebook(page, encoders):
    predictor = Predictor(*create_model("ipal", encoders["bert"], labels=(MARKUP, "<b>x")))
    fragment = explain(predictor, [(MARKUP, "a mill")], gold=["<i>gold"])._repr_html_()
    page.goto("about:blank")
    page.set_content(f"<title>notebook</title><h1 id=own>Own</h1>{fragment}")
    assert page.title() == "notebook"
    assert page.locator("img, script, b, i").count() == 0
    assert page.locator(".argument [dir]").first.inner_text() == MARKUP
    assert "<i>gold" in page.locator("h2").inner_text()
    assert page.locator("#own").evaluate("own => getComputedStyle(own).fontSize") == "32px"
