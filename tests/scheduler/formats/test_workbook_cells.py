"""Workbooks as libraries and spreadsheets save them, and those that stand for far more than they hold."""

import re
import tracemalloc
import zipfile
from datetime import date

import pytest
import xlsxwriter

from cotakt_models.errors import InputError
from cotakt_scheduler import formats
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import read_log
from tests.scheduler.formats.reporting import faults_of

TASKS = [["id", "duration (min)", "job"], ["a", 5, "j"], ["b", 7]]
LOG = [["agent", "type", "minutes", "ward"], ["ana", "wash", 5, "A"]]
SHEET, WORKBOOK = "xl/worksheets/sheet1.xml", "xl/workbook.xml"


@pytest.fixture
def book(tmp_path):
    def save(edit=lambda sheet, workbook: None, **sheets):
        with xlsxwriter.Workbook(
            path := tmp_path / "book.xlsx", {"default_date_format": "d/m/yy"}
        ) as workbook:
            for name, rows in (sheets or {"Tasks": TASKS}).items():
                sheet = workbook.add_worksheet(name)
                for number, cells in enumerate(rows):
                    sheet.write_row(number, 0, cells)
            workbook.add_worksheet("Settings").write_row(0, 0, ["start", "2027-01-04"])
            edit(workbook.worksheets()[0], workbook)
        return path

    return save


def rewritten(path, part, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    parts[part], count = re.subn(pattern, replacement, parts[part])
    assert count
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def calculated(path):
    return rewritten(path, WORKBOOK, ' fullCalcOnLoad="1"', "")


def minutes(path):
    return [task.modes[0].duration.seconds / 60 for task in formats.read_problem(path).tasks]


@pytest.mark.parametrize("mode", ["auto", "manual"])
@pytest.mark.parametrize("result", [0, ""])
def test_a_formula_that_was_never_calculated_is_refused_by_cell(book, mode, result):
    def edit(sheet, workbook):
        workbook.set_calc_mode(mode)
        sheet.write_formula("B2", "=4*15", None, result)
        sheet.write_formula("C3", '="j"&1', None, result)

    faults = faults_of(formats.read_problem, book(edit))
    assert list(faults) == ["sheet Tasks, row 2, column B (duration)", "sheet Tasks, row 3, column C (job)"]
    assert all("formula with no result" in cause for cause in faults.values())


def test_a_formula_with_a_result_is_read(book):
    assert minutes(book(lambda sheet, _: sheet.write_formula("B2", "=4*15", None, 60))) == [60, 7]
    assert minutes(calculated(book(lambda sheet, _: sheet.write_formula("B2", "=1-1")))) == [0, 7]


def test_a_formula_calculated_to_empty_text_is_empty(book):
    path = calculated(book(lambda sheet, _: sheet.write_formula("C2", '=""', None, "x")))
    assert formats.read_problem(rewritten(path, SHEET, "<v>x</v>", "<v></v>")).tasks[0].job == ""


def test_every_cell_of_an_uncalculated_array_formula_is_refused(book):
    path = book(lambda sheet, _: sheet.write_array_formula("B2:B3", "{=D2:D3*2}"))
    assert len(faults_of(formats.read_problem, path)) == 2


@pytest.mark.parametrize(
    ("cell", "options", "place"),
    [
        ("C2", {}, "row 2, column C"),
        ("D1", {}, "row 1, column D"),
        ("D2", {"where": {"ward": ["A"]}}, "row 2, column D"),
        ("D2", {"columns": {"type": ["type", "ward"]}}, "row 2, column D"),
    ],
)
@pytest.mark.parametrize(("result", "cause"), [(0, "no result"), ("#N/A", "error #N/A")])
def test_a_log_refuses_each_cell_that_it_would_use(book, cell, options, place, result, cause):
    path = book(lambda sheet, _: sheet.write_formula(cell, "=Z9", None, result), Log=LOG)
    with pytest.raises(InputError, match=f"{place}.*{cause}"):
        read_log(path, LogOptions(**options))


def test_a_schedule_refuses_an_uncalculated_formula(book):
    lists = [["task", "agent", "start", "end"], ["a", "=Z9", "2027-01-04 06:00", "2027-01-04 07:00"]]
    path = book(**{"Work lists": lists, "Summary": [["time zone", "UTC"]]})
    assert list(faults_of(formats.read_schedule, path)) == ["sheet Work lists, row 2, column B (agent)"]


def test_an_error_saved_in_a_csv_file_is_no_name(tmp_path):
    (path := tmp_path / "log.csv").write_text("agent,type,seconds\n#N/A,wash,5")
    assert "error #N/A" in faults_of(read_log, path)["log.csv, row 2, column A (agent)"]


STRAYS = {
    "last row": lambda sheet, _: sheet.write("A1048576", " "),
    "last column": lambda sheet, _: sheet.write("XFD1", " "),
    "far corner": lambda sheet, _: sheet.write("XFD1048576", "\xa0"),
    "formatted": lambda sheet, workbook: sheet.write_blank(
        "XFD1048576", None, workbook.add_format({"bold": 1})
    ),
    "merged": lambda sheet, _: sheet.merge.append([1, 4, 1_048_575, 16_383]),
}


@pytest.mark.parametrize("stray", STRAYS)
def test_cells_that_show_nothing_cost_nothing(book, stray):
    clean, path = formats.read_problem(book()), book(STRAYS[stray])
    tracemalloc.start()
    found, (_, peak) = formats.read_problem(path), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == clean
    assert peak < 4 * 2**20


def test_a_merge_to_the_end_of_the_sheet_adds_no_rows(book):
    path = book(lambda sheet, _: sheet.merge.append([1, 2, 1_048_575, 2]))
    assert [task.job for task in formats.read_problem(path).tasks] == ["j", "j"]


def test_cells_need_no_references_and_may_have_a_prefix(book):
    path = rewritten(book(), SHEET, r' r="[A-Z]*\d+"', "")
    rewritten(rewritten(path, SHEET, "<(/?)(?=[a-z])", r"<\1x:"), SHEET, "xmlns=", "xmlns:x=")
    assert minutes(path) == [5, 7]


def test_a_long_text_in_every_row_is_refused_only_where_it_is_read(book):
    rows = [[f"t{number}", 1, "x" * 30_000] for number in range(500)]
    assert len(minutes(book(Tasks=[["id", "duration (min)", "note"], *rows]))) == 500
    assert (
        "repeats over"
        in faults_of(formats.read_problem, book(Tasks=[TASKS[0], *rows]))["sheet Tasks, column C"]
    )


def test_a_sheet_that_stands_for_gigabytes_is_refused(book):
    path = book(Tasks=[*TASKS, *[["x" * 30_000] * 200] * 100])
    assert "MB of text" in faults_of(formats.read_problem, path)["sheet Tasks"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ("<sheetData>", "<sheetData>" + " " * 50 * 2**20, "unpacks to over"),
        ("</row><row r=.3.*", "</row>", "is damaged"),
        ("<worksheet", '<!DOCTYPE w [<!ENTITY e "x">]><worksheet', "DOCTYPE"),
        ('r="A2"', 'r="A99999999999"', "outside the sheet"),
    ],
    ids=["bomb", "cut short", "entities", "far row"],
)
def test_a_sheet_that_no_spreadsheet_wrote_is_refused(book, pattern, replacement, cause):
    with pytest.raises(InputError, match=cause):
        formats.read_problem(rewritten(book(), SHEET, pattern, replacement))


def test_dates_that_a_spreadsheet_swapped_are_refused(book):
    def dated(*days):
        return book(Log=[[*LOG[0], "date"], *([*LOG[1], day] for day in days)])

    with pytest.raises(InputError, match=r"column E.*day and month swapped"):
        read_log(dated(date(2027, 11, 1), date(2027, 12, 1), "13/01/2027"))
    assert len(read_log(dated(date(2027, 1, 11), date(2027, 1, 12), "13/01/2027")).jobs) == 3


def test_a_log_goes_on_over_sheets_with_the_same_headers(book):
    later = [["February"], LOG[0], ["ben", "wash", 9]]
    assert [job.worked for job in read_log(book(Jan=LOG, Feb=later)).jobs] == [300, 540]
    faults = faults_of(read_log, book(Jan=LOG, Feb=[*later, ["ben", "wash", "soon"]]))
    assert list(faults) == ["sheet Feb, row 4, column C (duration)"]
    assert "mostly repeats" in faults_of(read_log, book(Jan=LOG, Copy=LOG))["sheet Copy"]
