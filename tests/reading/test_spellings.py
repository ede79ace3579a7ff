import csv
import io
import unicodedata

import pytest

import prcbook as pb
from tests.reading.tables import (
    BINARY,
    SAMPLES,
    WRITERS,
    as_csv,
    as_jsonl,
    as_xlsx,
    contents,
    notes_of,
    pred_of,
    truth_of,
)
from tests.support import HOSTILE_NAMES


def respelled(kind, spell):
    return lambda rows: [
        rows[0],
        *([spell(cell) if type(cell) is kind else cell for cell in row] for row in rows[1:]),
    ]


def with_totals(rows):
    columns = list(zip(*rows[1:], strict=True))[1:]
    return [*rows, ["Total", *("" if isinstance(x[0], str) else sum(x) for x in columns)]]


decimal_commas = respelled(float, lambda x: str(x).replace(".", ","))
CELLS = {
    "decimal commas": decimal_commas,
    "percentages": respelled(float, lambda x: f"{100 * x:.1f}%"),
    "German percentages": respelled(float, lambda x: f"{100 * x:.1f}\xa0%".replace(".", ",")),
    "scientific": respelled(float, "{:.3E}".format),
    "no leading zero": respelled(float, lambda x: str(x)[1:]),
    "whole numbers as floats": respelled(int, "{:.1f}".format),
    "padded numbers": respelled(float, " {} ".format),
    "padded labels": respelled(str, "\xa0{} ".format),
    "decomposed accents": respelled(str, lambda x: unicodedata.normalize("NFD", x)),
    "capital prefixes": lambda rows: [[x[:4].upper() + x[4:] for x in rows[0]], *rows[1:]],
}
GRIDS = {
    "titles": lambda rows: [["Model score, May"], ["Label:", "final"], [], *rows],
    "empty rows": lambda rows: [rows[0], [], rows[1], [""] * len(rows[0]), *rows[2:], [], []],
    "empty columns": lambda rows: [["", *row, "", ""] for row in rows],
    "totals": with_totals,
    "repeated header": lambda rows: [*rows[:3], rows[0], *rows[3:]],
}
TEXTS = {
    "semicolons": lambda rows: as_csv(decimal_commas(rows), ";"),
    "semicolons with points": lambda rows: as_csv(rows, ";"),
    "pipes": lambda rows: as_csv(rows, "|"),
    "sep line": lambda rows: "sep=;\r\n" + as_csv(rows, ";"),
    "CRLF": lambda rows: as_csv(rows, end="\r\n"),
    "CR": lambda rows: as_csv(rows, end="\r"),
    "CR CR LF": lambda rows: as_csv(rows, end="\r\r\n"),
    "no last line end": lambda rows: as_csv(rows).strip(),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "spaces after commas": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "trailing separators": lambda rows: as_csv(rows[:1]) + as_csv(rows[1:], end=",\n"),
    **{
        encoding: lambda rows, encoding=encoding: as_csv(rows).encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
}
every_sample = pytest.mark.parametrize(("rows", "expected"), SAMPLES.values(), ids=SAMPLES)
every_format = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@every_sample
@every_format
@pytest.mark.parametrize("change", CELLS.values(), ids=CELLS)
def test_cells_spelled_otherwise(read, change, write, rows, expected):
    assert contents(read(write(change(rows)))) == expected


@every_sample
@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize("change", GRIDS.values(), ids=GRIDS)
def test_untidy_grids(read, change, write, rows, expected):
    assert contents(read(write(change(rows)))) == expected


@every_sample
@pytest.mark.parametrize("write", TEXTS.values(), ids=TEXTS)
def test_dialects(read, write, rows, expected):
    assert contents(read(write(rows))) == expected


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("cp1251", ["кошка", "собака", "лошадь"]),
        ("cp932", ["ねこ", "いぬ", "ひつじの群れ"]),
        ("cp1252", ["größe", "señal", "€uro"]),
    ],
)
def test_windows_code_pages(read, encoding, classes):
    found = read(as_csv([["truth", "pred"], *([x, x] for x in classes * 3)]).encode(encoding))
    assert truth_of(found) == classes * 3
    assert f"not UTF-8 and was read as {encoding}" in notes_of(found)


@pytest.mark.parametrize("plain_rows", [1, 3000])
@pytest.mark.parametrize("name", ["naïve", "£5", "Malmö", "café", "São Paulo", "20°C"])
def test_one_western_name_among_numbers(read, name, plain_rows):
    text = "truth,score\n" + "other,0.1234567\n" * plain_rows + f"{name},0.5\n"
    assert truth_of(read(text.encode("cp1252"), pos_label=name))[-1] == name


def test_a_given_encoding_overrides_the_inferred_one(read):
    found = read("truth,pred\nkůň,kůň\npes,pes\n".encode("cp1250"), encoding="cp1250")
    assert truth_of(found) == ["kůň", "pes"]
    assert "not UTF-8" not in notes_of(found)


def test_a_line_in_another_encoding_does_not_split_a_class(read):
    content = ("truth,pred\n" + "café,tea\n" * 5).encode() + "café,tea\n".encode("cp1252")
    with pytest.raises(pb.InputError, match="Line 7 is not valid utf-8"):
        read(content)


@every_format
@pytest.mark.parametrize("sample", ["multiclass", "multilabel"])
def test_column_order_and_header_case_change_no_figure(write, sample):
    def figures(rows):
        content = write(rows)
        found = pb.read(io.BytesIO(content.encode() if isinstance(content, str) else content))
        return {
            label.casefold(): [found.metric(name, label=label) for name in ("recall", "roc_auc")]
            for label in found.labels
        }

    rows = SAMPLES[sample][0]
    shouted = [[name.upper() for name in rows[0]], *rows[1:]]
    assert figures([row[::-1] for row in shouted]) == figures(rows)


def test_skipped_rows_are_reported(read):
    notes = notes_of(read(as_csv([["Title"], *with_totals(BINARY)])))
    assert "Skipped 1 row above the header" in notes
    assert "Skipped line 7, a summary row marked 'Total'" in notes


@pytest.mark.parametrize(
    "text",
    [
        "truth,pred\na,a\nb,a\nb,b\nTotal,3\n",
        "truth,score\n1,90%\n0,20%\n1,70%\nAverage,60%\n",
        "truth,p_a\na,90%\nb,20%\na,70%\nTotal (3 rows),180%\n",
        "id,truth,score\n1,1,.9\n2,0,.2\n3,0,.7\n,1,1.8\n",
    ],
)
def test_other_summary_rows(read, text):
    found = read(text)
    assert (found.n, len(found.labels)) == (3, 2)
    assert "Skipped line 5, a summary row" in notes_of(found)


def test_a_class_called_total_is_kept(read):
    assert read("truth,pred\ndate,date\nname,name\ndate,name\ntotal,date\n").n == 4


def test_a_percent_sign_in_the_heading(read):
    assert read("truth,score (%)\n1,90\n0,7.1\n").scores.tolist() == [0.9, 0.071]


@every_format
@pytest.mark.parametrize(
    "classes",
    [
        ["007", "07", "7"],
        ["1.1", "1.10", "2"],
        ["NA", "EU", "None"],
        ["none", "mild", "-"],
        ["+", "-"],
        ["1e3", "1000"],
        ["y", "n", "score", "label"],
        ["猫", "犬", "كلب"],
        ["=1+1", "@x"],
        HOSTILE_NAMES,
    ],
)
def test_labels_are_text_as_written(read, write, classes):
    found = read(write([["truth", "pred"], *zip(classes, classes[::-1], strict=True)]))
    assert (truth_of(found), pred_of(found)) == (classes, classes[::-1])


@every_format
def test_hostile_names_find_their_score_columns(read, write):
    size = len(HOSTILE_NAMES)
    rows = [["truth", *(f"score_{name}" for name in HOSTILE_NAMES)]]
    rows += [[name, *[1 / size] * size] for name in HOSTILE_NAMES]
    assert read(write(rows)).labels == tuple(HOSTILE_NAMES)


@every_format
def test_one_and_one_point_zero_are_one_class(read, write):
    rows = [["truth", "pred"], [1, "1.0"], ["0", 0.0], ["1,0", True]]
    assert contents(read(write(rows))) == [(0, 1), [1, 0, 1], None, [1, 0, 1]]
    assert read(write([*rows[:3], ["other", "1"]])).labels == ("0", "1", "other")


def test_booleans_in_any_case(read):
    assert truth_of(read("y,score\nTRUE,.9\ntrue,.8\nFalse,.1\n")) == [True, True, False]


@every_format
@pytest.mark.parametrize("twin", ["Cat", "cat.", "ｃａｔ"])  # noqa: RUF001
@pytest.mark.parametrize("other", ["dog", "dog|cat"])
def test_near_twins_are_never_silently_two_classes(read, write, twin, other):
    content = write([["truth", "pred"], ["cat", "cat"], ["dog", twin], [other, other]])
    with pytest.raises(pb.InputError, match="differ only by case"):
        read(content)
    assert "different classes" in notes_of(read(content, labels=["cat", twin, "dog"]))


@pytest.mark.parametrize(
    ("write", "place"), [(as_csv, "line 3"), (as_jsonl, "line 2"), (as_xlsx, "row 3")]
)
@pytest.mark.parametrize("cell", [None, "NA", "n/a", "NaN", "#DIV/0!"])
@pytest.mark.parametrize("column", [1, 2])
def test_bad_cells_give_their_line_and_count_or_are_dropped(read, write, place, cell, column):
    rows = [list(row) for row in (*BINARY, [5, 0, 0.3], [6, 1, 0.6])]
    rows[2][column] = rows[5][column] = cell
    with pytest.raises(pb.InputError, match=rf"'{rows[0][column]}'.* {place} \(2 rows"):
        read(write(rows))
    found = read(write(rows), drop_missing=True)
    assert found.data["id"].tolist() == [1, 3, 4, 6]
    assert (found.scores.tolist(), found.origin.dropped) == ([0.9, 0.071, 0.5, 0.6], 2)
    assert (
        f"Dropped 2 rows of 6 for a missing or unreadable value, the first at {place}"
        in notes_of(found)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('y,score,note\n1,.9,"a\nb"\n\n0,,x\n', "line 5"),
        ("truth,pred\na,a\nNA,b\nb,b\n", "'NA'.*line 3.*`labels=`"),
        ("truth,pred\na,a\nnan,nan\nb,b\n", "'nan'.*line 3"),
        ("true_a,true_b,p_a,p_b\n1,0,.5,.5\n1,,.2,.3\n0,1,.2,.3\n", "'true_b'.*line 3"),
        ("id,labels,pred\n1,,a|b\n2,,a\n3,,b\n", "'labels' is missing a label"),
        ('y,probability\n1,"[0.1,0.9]"\n0,"[0.5,0.2,0.3]"\n1,"[0.2,0.8]"\n', "3 scores at line 3"),
        ("y,score\n1,90%\n0,20\n", "line 3 has 20 without a %"),
        ('y,score\n1,"1,234"\n0,"2,500"\n', "'1,234' at line 2.*`decimal=`"),
        ("y,score\n1,high\n0,low\n", "`pred=`"),
    ],
)
def test_unreadable_cells(read, text, message):
    with pytest.raises(pb.InputError, match=message):
        read(text)


def test_the_decimal_mark_can_be_given(read):
    text = 'y,score\n1,"1,234"\n0,"2,500"\n'
    assert read(text, decimal=",").scores.tolist() == [1.234, 2.5]
    assert read(text, decimal=".").scores.tolist() == [1234, 2500]


def test_counts_with_grouped_thousands(read):
    assert read('truth,pred,n\na,a,"1,200"\nb,a,34\n', counts="n").n == 1234
    assert read("truth;pred;n\na;a;1.200\nb;a;34\n", counts="n", decimal=",").n == 1234
    with pytest.raises(pb.InputError, match="`decimal=`"):
        read("truth;pred;n\na;a;1.200\nb;a;34\n", counts="n")
