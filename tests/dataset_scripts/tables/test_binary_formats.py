import datetime
import io
import json
import zipfile

GRID = [["arg1", "arg2"], ["a", "b"]]


def with_sheet_edited(content, old, new):
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if "sheet1" in name else source.read(name))
    return edited.getvalue()


def test_the_table_is_found_on_a_later_sheet_under_a_title(read, workbook):
    grid = [["Title"], [], [None, "Arg1", None, "Arg2", "day"], [None, "a", None, "b", datetime.date(2020, 1, 2)]]
    (row,) = read(workbook(notes=[["Read me"]], data=grid))
    assert row.columns == {"Arg1": "a", "Arg2": "b", "day": "2020-01-02"}
    assert row.origin.endswith("sheet 'data', row 4")


def test_several_sheets_need_a_choice(pairs, refusal, workbook):
    sheets = {"dev": GRID, "test": [GRID[0], ["c", "d"]]}
    assert "found 'dev', 'test'. Choose one with --sheet" in refusal(workbook(**sheets))
    assert "expected a sheet 'train'" in refusal(workbook(**sheets), sheet="train")
    assert pairs(workbook(**sheets), sheet="TEST") == [("c", "d")]
    assert pairs(workbook(lambda book: setattr(book["test"], "sheet_state", "hidden"), **sheets)) == [("a", "b")]


def test_an_empty_workbook(refusal, workbook):
    assert "is empty" in refusal(workbook(data=[]))


def test_a_wrong_declared_range_hides_no_rows(pairs, workbook):
    assert pairs(with_sheet_edited(workbook(data=GRID), b'"A1:B2"', b'"A1:A1"')) == [("a", "b")]


def test_formulas_give_their_saved_result(pairs, refusal, workbook):
    content = workbook(data=[*GRID, ["c", "=1+1"]])
    assert "row 3: expected text for arg2" in refusal(content)
    assert pairs(with_sheet_edited(content, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")) == [("a", "b"), ("c", "2")]


def test_spreadsheet_errors_are_never_data(read, refusal, workbook):
    assert "#NAME?" in refusal(workbook(data=[GRID[0], ["a", "#NAME?"]]))
    assert read(workbook(data=[["arg1", "arg2", "x"], ["a", "b", "#N/A"]]))[0].columns["x"] == "#N/A"


def test_a_workbook_that_expands_hugely(refusal, workbook):
    content = with_sheet_edited(workbook(data=GRID), b"<sheetData>", b"<sheetData>" + b" " * 11_000_000)
    assert "unpacks to at most" in refusal(content)


def test_class_labels_give_their_names(read, refusal, parquet):
    class_label = {"_type": "ClassLabel", "names": ["Comparison", "Temporal"]}
    features = {"label": class_label, "gold_labels": {"_type": "List", "feature": class_label}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    records = [{"arg1": "a", "arg2": "b", "label": label, "gold_labels": [label, 0]} for label in (1, -1, 2)]
    assert [row.labels for row in read(parquet(records[:2], metadata))] == [("Temporal", "Comparison"), ()]
    assert "row 3: expected a class number below 2" in refusal(parquet(records, metadata))


def test_typed_parquet_cells_fit_in_json(read, parquet):
    record = {"arg1": b"a", "arg2": "b", "p": float("nan"), "at": datetime.datetime(2020, 1, 2, 3), "raw": b"\xff"}
    (row,) = read(parquet([record]))
    assert row.columns == {"arg1": "a", "arg2": "b", "p": None, "at": "2020-01-02T03:00:00", "raw": "ff"}
