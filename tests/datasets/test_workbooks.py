import io
import zipfile

import openpyxl
import pytest

from mineyard._util.jsonfiles import FileError
from mineyard.datasets import workbooks
from mineyard.datasets.files import parse_dataset, parse_with_notes
from mineyard.planning.answers import parse_answers

HEADER = ["ID", "Task", "Reasoning path", "Y level", "Context matters", "Health", "Reasoning text"]
ROWS = [
    [1, "obtain_food", "harvest_wood, mine_stone", 72.0, True, 19.5, "Café\nthen dig"],
    ["007", "obtain_gold", "explore", -12, False, None, 5],
]
CLEAN = """id,task,reasoning_path,y_level,context_matters,health,reasoning_text
1,obtain_food,harvest_wood|mine_stone,72,true,19.5,"Café
then dig"
007,obtain_gold,explore,-12,false,,5
"""
SHEET = "xl/worksheets/sheet1.xml"


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_xml(content, old, new):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(changed, "w", 8) as target:
        assert old in source.read(SHEET)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == SHEET else source.read(name))
    return changed.getvalue()


def test_a_workbook_reads_like_its_csv():
    content = workbook(
        About=[["Ann's plans"]], Plans=[["May"], [], HEADER, ROWS[0], [], ROWS[1]], merge="A1:C2"
    )
    reading = parse_with_notes(content, "plans.xlsx")
    assert reading.samples == parse_dataset(CLEAN.encode(), "plans.csv")
    assert reading.notes[0] == 'Read as the sheet "Plans" of a workbook.'
    assert reading.notes[2] == 'These sheets were passed over: "About".'


def test_answers_may_be_a_workbook():
    content = workbook(Answers=[["Sample ID", "Model", "Response"], [1, 3.5, "Chop wood"]])
    [answer] = parse_answers(content, "a.xlsx")
    assert (answer.sample_id, answer.model, answer.raw_response) == (1, "3.5", "Chop wood")


def test_a_wrong_stated_size_cuts_no_row_off():
    content = with_xml(workbook(Plans=[HEADER, *ROWS]), b'ref="A1:G3"', b'ref="A1:C2"')
    assert parse_dataset(content, "a.xlsx") == parse_dataset(CLEAN.encode(), "a.csv")


def test_a_formula_gives_its_saved_result_and_is_refused_without_one():
    content = workbook(Plans=[HEADER, [1, "a", "b", "=70+2"]])
    with pytest.raises(FileError, match='sheet "Plans", cell D2: Its formula has no saved result'):
        parse_dataset(content, "a.xlsx")
    saved = with_xml(content, b"</f><v />", b"</f><v>72</v>")
    assert parse_dataset(saved, "a.xlsx")[0].y_level == 72


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), 'The sheets "A" and "B" both hold samples'),
        (workbook(A=[HEADER, *ROWS], merge="D2:D3"), "The cells D2:D3 are merged"),
        (workbook(A=[["name"], ["Ann"]]), "no row is a header with task and reasoning_path"),
        (workbook(A=[HEADER, [1, "a", "b", "#N/A"]]), r"row 2 \(id 1\), y_level: Expected a number"),
        (workbook(A=[HEADER, *ROWS])[:-40], "no xlsx workbook that can be read"),
        (
            with_xml(workbook(A=[HEADER, *ROWS]), b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
            "no xlsx workbook that can be read",
        ),
    ],
    ids=["two tables", "merged", "no header", "error value", "cut off", "entities"],
)
def test_an_ambiguous_or_damaged_workbook_is_refused(content, problem):
    with pytest.raises(FileError, match=problem):
        parse_dataset(content, "a.xlsx")


def test_the_limits_hold_for_what_a_small_file_unpacks_to(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(workbooks, "MAX_CELLS", 1000)
    content = workbook(A=[HEADER, *ROWS])
    with pytest.raises(FileError, match="unpacked: It is larger than the limit of 1 MiB"):
        parse_dataset(with_xml(content, b"<sheetData>", b"<sheetData>" + b" " * 2**20), "a.xlsx")
    with pytest.raises(FileError, match="limit of 1,000 cells"):
        parse_dataset(with_xml(content, b'<row r="3"', b'<row r="999999999"'), "a.xlsx")
