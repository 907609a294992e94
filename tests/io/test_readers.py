import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from eivfit.io import limits
from eivfit.io.paths import expand
from eivfit.io.tables import text
from eivfit.io.tables.readers import read_table

CLEAN = "subject,age,épaisseur\ns1,21.5,2.345\ns2,34,-2.1\ns3,45.25,\n"
VALUES = [[21.5, 2.345], [34, -2.1], [45.25, np.nan]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def assert_clean(table):
    assert table.columns == ["subject", "age", "épaisseur"]
    assert list(table.labels("subject")) == ["s1", "s2", "s3"]
    np.testing.assert_array_equal(table.numbers(["age", "épaisseur"]), VALUES)


SPELLINGS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "tabs in a .csv": CLEAN.replace(",", "\t"),
    "title": "My study\n\n" + CLEAN,
    "spreadsheet title": "My study, 2020;;\n;;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("s2", "\n,,\n  \ns2") + ",,\n,,\n",
    "padding": CLEAN.replace(",", " ,  "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "typographic minus": CLEAN.replace("-", "−"),
    **{word: CLEAN.replace("25,", f"25,{word}") for word in ("NA", "n/a", "NaN", "#N/A")},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read, spelling):
    assert_clean(read(SPELLINGS[spelling]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("34", "old"), r"table.csv, row 3, column 'age': 'old' is not a number"),
        ("\nTitle\n" + CLEAN.replace("34", "#DIV/0!"), r"row 5, column 'age': '#DIV/0!'"),
        (CLEAN.replace("34", "inf"), "row 3, column 'age': the value is infinite"),
        (CLEAN.replace("34,", '"1,234",'), "'1,234' is not a number"),
        (SEMICOLONS.replace("34;", "1.234;"), "'1.234' is not a number"),
        ("id\tage\ns1\t1,234\ns2\t2,500\n", "'1,234' is not a number"),
        (CLEAN.replace("34,", ""), "row 3 has 2 cells, but the header"),
        (CLEAN.replace("34,", "3,4,"), "row 3 has 4 cells, but the header"),
        ("age\n1,5\n2,5\n3,25\n", "row 2 has 2 cells"),
        ("Who,Measures,\n" + CLEAN, "column 3 has no name"),
        (CLEAN.replace("épaisseur", "age"), "more than one column is named age"),
        (CLEAN.partition("\n")[2], "row 1 holds data"),
        ("subject,age\n", "a header but no rows"),
        ("", "is empty"),
        (CLEAN.replace("s1", "s1\0"), "NULL byte"),
        ("\0" * 99, "is not plain text"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content).numbers(["age"])


def test_numbers_in_an_unread_spelling_are_not_taken_for_text(read):
    table = read('id,volume,site\ns1,"1,200.5",a\ns2,"2,300.5",b\n')
    assert not table.is_text("volume")
    assert table.is_text("site")


def test_a_matrix_without_a_header_keeps_its_first_row(tmp_path, rng):
    matrix = rng.normal(size=(5, 4))
    np.savetxt(tmp_path / "X.txt", matrix)
    table = read_table(tmp_path / "X.txt")
    assert table.columns == ["X1", "X2", "X3", "X4"]
    np.testing.assert_array_equal(table.values, matrix)


def test_rising_numbers_are_names(read):
    assert read("id,1001,1002\ns1,2.5,2.1\ns2,2.4,2.2\n").columns == ["id", "1001", "1002"]


def test_r_row_names_do_not_shift_the_header(read):
    table = read('"a"\t"b"\n"s1"\t1\t2\n"s2"\t3\t4\n')
    np.testing.assert_array_equal(table.numbers(["a", "b"]), [[1, 2], [3, 4]])


def test_parquet_and_workbooks_read_like_text(tmp_path):
    frame = pd.DataFrame(VALUES, columns=["age", "épaisseur"])
    frame.insert(0, "subject", ["s1", "s2", "s3"])
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active["A1"] = "My study"
    book.create_sheet("Read me", 0)["A1"] = "Notes"
    book.save(tmp_path / "t.xlsx")
    assert_clean(read_table(tmp_path / "t.parquet"))
    assert_clean(read_table(tmp_path / "t.xlsx"))


def test_one_of_several_sheets_must_be_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for sheet, value in [("first", 1), ("second", 2)]:
            pd.DataFrame({"id": ["s1"], "a": [value]}).to_excel(book, sheet_name=sheet, index=False)
    with pytest.raises(ValueError, match="has the sheets first, second"):
        read_table(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx#second").numbers(["a"]) == 2


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy", "t.xls", "t.dta", "t.feather"])
def test_a_damaged_or_foreign_file_is_named(read, name):
    with pytest.raises(ValueError, match=name):
        read(CLEAN, name)


def test_npy_must_be_a_matrix_of_numbers(tmp_path):
    np.save(tmp_path / "y.npy", np.arange(3))
    np.testing.assert_array_equal(read_table(tmp_path / "y.npy").values, [[0], [1], [2]])
    for array in (np.zeros((2, 2, 2)), np.array([{}], dtype=object)):
        np.save(tmp_path / "bad.npy", array)
        with pytest.raises(ValueError, match=r"bad\.npy"):
            read_table(tmp_path / "bad.npy")


def test_blank_lines_do_not_leave_too_few_rows_to_show_the_decimal_mark(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 1)
    table = read("\n" * 8 + "a\tb\n2\t3\n" + "2,210\t0,25\n" * 12, "wide.tsv")
    np.testing.assert_array_equal(table.numbers(["a", "b"])[-1], [2.21, 0.25])


def test_files_past_the_limits_are_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_PARSED_BYTES", 10)
    monkeypatch.setattr(limits, "MAX_VALUES", 10)
    np.save(tmp_path / "big.npy", np.zeros((4, 4)))
    with pytest.raises(ValueError, match="bytes is past the limit of 10"):
        read(CLEAN)
    with pytest.raises(ValueError, match="16 values is past the limit of 10"):
        read_table(tmp_path / "big.npy")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.tsv.gz"])
def test_compressed_text_is_read_unless_cut_short(read, name):
    packed = gzip.compress(CLEAN.replace(",", "\t" if "tsv" in name else ",").encode())
    assert_clean(read(packed, name))
    with pytest.raises(ValueError, match=f"{name} cannot be read"):
        read(packed[:-12], name)


def test_an_old_workbook_keeps_dates_and_errors_apart_from_numbers(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for column, name in enumerate(["id", "age", "seen", "ratio"]):
        sheet.write(0, column, name)
    sheet.write(1, 0, 1001)
    sheet.write(1, 1, 2.345)
    sheet.write(1, 2, 43831, xlwt.easyxf(num_format_str="DD.MM.YYYY"))
    sheet.row(1).set_cell_error(3, "#DIV/0!")
    book.save(tmp_path / "t.xls")
    table = read_table(tmp_path / "t.xls")
    cells = [table.labels(name)[0] for name in table.columns]
    assert cells == ["1001", "2.345", "2020-01-01 00:00:00", "#DIV/0!"]


def test_a_zip_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("a", "b")
    with pytest.raises(ValueError, match=r"t\.xlsx cannot be read as a workbook"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    "content",
    [
        'id,v,runs\na,"2,210","1,2"\nb,"1,831",3\n',
        "id;v\na;2.210\nb;831\n",
        "id;v\na;2.210\nb;1.831\n",
        "id;v;age\na;2,210;2,5\nb;831;3,5\n",
        "id\tv\tage\na\t2.210\t2,5\nb\t1.831\t3,5\n",
        "id\tv\na\t2.210\nb\t831\n",
    ],
)
def test_what_may_be_thousands_is_never_a_decimal(read, content):
    with pytest.raises(ValueError, match=r"row 2, column 'v': '2.210'.*thousands"):
        read(content).numbers(["v"])


@pytest.mark.parametrize(
    "content",
    ["id,v\na,2.210\nb,1.831\n", "id;v\na;2,210\nb;1,831\n", "id;v;w\na;2.210;0.5\nb;1.831;1\n"],
)
def test_three_decimals_are_decimals_where_the_file_says_so(read, content):
    np.testing.assert_array_equal(read(content).numbers(["v"]), [[2.21], [1.831]])


@pytest.mark.parametrize("first", ["1,34", "2,2", "7,3"])
def test_a_first_row_like_the_others_is_data(read, first):
    assert len(read(f"{first}\n2,51\n1,28\n").rows) == 3


def test_a_first_row_that_may_be_pandas_names_is_refused_or_plainly_names(read):
    assert read("0,1\n0.5,1.5\n2.5,0.1\n").columns == ["0", "1"]
    with pytest.raises(ValueError, match="row 1 holds data, or may"):
        read("0,1\n1,1\n0,0\n")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("толщина", "cp1251"), ("厚さ", "shift_jis"), ("grubość", "cp1250"), ("Größe", "mac_roman")],
)
def test_another_encoding_can_be_named_and_the_one_used_is_told(read, name, encoding):
    content = f"id,{name}\ns1,1\n"
    assert "read as Windows-1252; see --encoding" in read(content.encode(encoding)).notes[0]
    assert not read(content.encode()).notes
    assert read(content.encode(encoding), encoding=encoding).columns == ["id", name]
    assert read(content.encode(), encoding=encoding).columns == ["id", name]


@pytest.mark.parametrize("name", ["volume (mm³)", "µm", "Größe"])
def test_excel_s_western_encoding_needs_no_option(read, name):
    assert read(f"id,{name}\ns1,1\n".encode("cp1252")).columns == ["id", name]


def test_a_stray_quote_is_named_and_a_quoted_line_break_is_read(read):
    rows = "id\tnote\ta\ns1\t{}\t1\ns2\tok\t2\ns3\t{}\t3\n"
    for last in ("ok", '6"'):
        with pytest.raises(ValueError, match="row 2: a quote"):
            read(rows.format('"5 scar', last), "t.tsv")
    table = read(rows.format('"two\nlines"', '5" scar'), "t.tsv")
    assert list(table.labels("note")) == ["two\nlines", "ok", '5" scar']
    assert list(table.rows) == [2, 4, 5]


@pytest.mark.parametrize("content", ['"a","b"\n"1",1,2\n"2",3,4\n', "a,b\ns1,1.0,2\ns2,3,4\n"])
def test_r_row_names_before_commas(read, content):
    np.testing.assert_array_equal(read(content).numbers(["a", "b"]), [[1, 2], [3, 4]])


def test_dates_are_text(read):
    assert read("id,seen\ns1,01.02.2020\ns2,13.2.20\n").is_text("seen")


def test_a_category_spelt_na_can_be_kept(read):
    content = "id,region,a\ns1,EU,NA\ns2,NA,1\n"
    assert list(read(content).categories("region")) == ["EU", ""]
    table = read(content, not_missing=["NA"])
    assert list(table.categories("region")) == ["EU", "NA"]
    np.testing.assert_array_equal(table.numbers(["a"]), [[np.nan], [1]])


def test_a_word_far_down_a_long_file_is_found(read, monkeypatch):
    monkeypatch.setattr("eivfit.io.tables.text.BLOCK", 1)
    rows = "".join(f"s{n},{n}.5,{n:03}\n" for n in range(45))
    table = read(f"id,a,code\n{rows}s45,old,7\ns46,1,008\n")
    assert list(table.labels("code")[-3:]) == ["044", "7", "008"]
    with pytest.raises(ValueError, match="row 47, column 'a': 'old'"):
        table.numbers(["a"])


@pytest.mark.parametrize(
    "cells",
    [
        ["4,471.0", "831.5", "2,210"],
        ["4.471,0", "831,5", "2.210"],
        ["4'471.0", "831.5", "2’210"],
        ["4\xa0471,0", "831,5", "2\u202f210"],
    ],
)
def test_thousands_are_read_where_the_column_shows_them(read, cells):
    table = read("id\tv\n" + "".join(f"s{n}\t{cell}\n" for n, cell in enumerate(cells)))
    np.testing.assert_array_equal(table.numbers(["v"])[:, 0], [4471, 831.5, 2210])


def test_millions_show_thousands_unless_a_decimal_contradicts_them(read):
    content = "id\tv\na\t1,146,720\nb\t987,120\n"
    np.testing.assert_array_equal(read(content).numbers(["v"])[:, 0], [1146720, 987120])
    with pytest.raises(ValueError, match="'987,120' is not a number"):
        read(content + "c\t2,5\n").numbers(["v"])


def test_one_column_of_decimal_commas_settles_the_others(read):
    table = read("id\tage\tv\na\t21,5\t2,210\nb\t30\t1,831\n")
    np.testing.assert_array_equal(table.numbers(["v"])[:, 0], [2.21, 1.831])


@pytest.mark.parametrize("name", ["âge", "año", "coração", "määrä", "cœur", "n°", "«é»", "½ life"])
def test_one_western_word_is_enough(read, name):
    for encoding in ("cp1252", "utf-8"):
        assert read(f"id,{name}\ns1,1\n".encode(encoding)).columns == ["id", name]


def test_an_accent_far_down_a_file_sets_its_encoding(read):
    content = "id,site\n" + "s1,Bern\n" * 40_000 + "s2,Zürich\n"
    assert read(content.encode("cp1252")).labels("site")[-1] == "Zürich"


def test_a_note_may_hold_a_comma_and_a_line_break(read):
    table = read('id,note,a\ns1,"fine, but\nmoved",1\ns2,ok,2\n')
    assert list(table.labels("note")) == ["fine, but\nmoved", "ok"]


def test_a_headerless_file_may_start_with_nan_and_end_its_lines_with_a_separator(read):
    np.testing.assert_array_equal(read("NaN\n1.5\n2\n").values, [[np.nan], [1.5], [2]])
    np.testing.assert_array_equal(read("2.5,1,\n1.5,3,\n").values, [[2.5, 1], [1.5, 3]])


def test_a_sheet_of_an_old_workbook_can_be_named(tmp_path):
    book = xlwt.Workbook()
    for name, value in [("first", 1), ("second", 2)]:
        sheet = book.add_sheet(name)
        for place, cell in np.ndenumerate(np.array([["id", "a"], ["s1", value]], dtype=object)):
            sheet.write(*place, cell)
    book.save(tmp_path / "t.xls")
    assert read_table(expand([f"{tmp_path}/t.xls#second"])[0]).numbers(["a"]) == 2


def test_stata_and_feather_read_like_text(tmp_path):
    frame = pd.DataFrame(VALUES, columns=["age", "épaisseur"])
    frame.insert(0, "subject", ["s1", "s2", "s3"])
    frame.to_feather(tmp_path / "t.feather")
    frame.to_stata(tmp_path / "t.dta", write_index=False, version=118)
    assert_clean(read_table(tmp_path / "t.feather"))
    assert_clean(read_table(tmp_path / "t.dta"))


def test_another_binary_file_is_told_the_formats(read):
    with pytest.raises(ValueError, match=r"t\.sav is not plain text. Tables are read from"):
        read(b"$FL2@(#) SPSS DATA FILE" + bytes(range(256)), "t.sav")


@pytest.mark.parametrize(
    "descriptions",
    ["Who,Age in years,In mm\n", "Who,Age,Thickness\n{ImportId:a},{ImportId:b},{ImportId:c}\n"],
)
def test_descriptions_under_the_header_are_skipped_and_told(read, descriptions):
    table = read(CLEAN.replace("s1", descriptions + "s1"))
    assert_clean(table)
    assert "skipped the descriptions" in table.notes[0]


@pytest.mark.parametrize("cells", ["NA,NA", "absent,absent", "old,NA", ","])
def test_a_first_person_without_numbers_is_no_description(read, cells):
    assert read(CLEAN.replace("s1", f"s0,{cells}\ns1")).labels("subject")[0] == "s0"


@pytest.mark.parametrize("mark", ".,")
def test_millions_in_one_column_show_the_thousands_of_another(read, mark):
    content = "id\tv\thead\na\t4.471\t1.146.720\nb\t3.900\t987.120\n".replace(".", mark)
    np.testing.assert_array_equal(read(content).numbers(["v"])[:, 0], [4471, 3900])


def test_a_file_of_two_conventions_settles_nothing(read):
    with pytest.raises(ValueError, match=r"'4\.471' is not a number with one reading"):
        read("id\tv\thead\tage\na\t4.471\t1.146.720\t21.5\n").numbers(["v"])


def test_addresses_show_no_thousands(read):
    table = read("id,v,address\na,2.471,192.168.100.200\nb,2.512,10.0.0.1\n")
    np.testing.assert_array_equal(table.numbers(["v"])[:, 0], [2.471, 2.512])


def test_plain_ascii_gets_no_note_on_its_encoding(read):
    assert not read('"stuid","math"\n' + '"s0001",300\n' * 9).notes
