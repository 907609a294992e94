"""Any table, written in any supported way, reads back the same or is refused."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest
import xlwt

from eivfit.io.tables.readers import read_table

NAMES = ["a", "lh thickness", "Größe", "толщина", "x,y", 'say "b"', "1001", "v;w"]
WORDS = ["Bern", "St. Gallen", "a, b", 'so "called"', "Zürich", "two\nlines", "x;y", "5'"]
IDS = ["sub-{:02}", "{:07}", "9007199254740{:03}993", "{}.10"]


def draw_table(rng):
    rows = rng.integers(2, 40)
    kinds = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-8, 8),
        lambda: rng.uniform(1, 4, rows).round(3),
        lambda: rng.integers(500, 3000, rows).astype(float),
        lambda: rng.integers(0, 2, rows).astype(float),
    ]
    names = rng.choice(NAMES, rng.integers(1, 6), replace=False).tolist()
    numbers = pd.DataFrame({name: kinds[rng.integers(4)]() for name in names})
    table = numbers.mask(rng.uniform(size=numbers.shape) < rng.choice([0, 0.2]))
    if rng.integers(2):
        table["site"] = rng.choice(WORDS, rows)
    table.insert(0, "subject", list(map(rng.choice(IDS).format, range(1, rows + 1))))
    return table


def write_text(table, folder, rng):
    delimiter, mark = str(rng.choice([*",;\t|"])), str(rng.choice([*".,"]))
    text = table.to_csv(
        index=False,
        sep=delimiter,
        decimal=mark,
        na_rep=str(rng.choice(["", "NA", "n/a", "NaN"])),
        quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=str(rng.choice(["\n", "\r\n"])),
    )
    text = str(rng.choice(["", "", "My study\n\n"])) + text
    encoding = str(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251"]))
    if text.encode(encoding, "replace").decode(encoding) != text:
        encoding = "utf-8"
    path = folder / str(rng.choice(["t.csv", "t.txt", "t.csv.gz"]))
    path.write_bytes((gzip.compress if path.suffix == ".gz" else bytes)(text.encode(encoding)))
    return path, "cp1251" if encoding == "cp1251" else None


def write_binary(table, folder, rng):
    path = folder / str(rng.choice(["t.parquet", "t.xlsx", "t.xls"]))
    if path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    else:
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for place, cell in np.ndenumerate(np.vstack([table.columns, table.astype(object)])):
            sheet.write(*place, "" if pd.isna(cell) else cell)
        book.save(path)
    return path, None


@pytest.mark.parametrize(
    ("write", "draws", "share"), [(write_text, 150, 0.8), (write_binary, 20, 1)]
)
def test_a_table_reads_back_the_same_or_is_refused(tmp_path, write, draws, share):
    read_back = 0
    for seed in range(draws):
        rng = np.random.default_rng(seed)
        written = draw_table(rng)
        (path, encoding), numeric = write(written, tmp_path, rng), written.select_dtypes(float)
        try:
            table = read_table(path, encoding=encoding)
            assert table.columns == list(written), seed
            numbers = table.numbers(list(numeric))
        except ValueError as error:
            assert path.name in str(error), seed
            continue
        np.testing.assert_allclose(numbers, numeric, rtol=1e-15, err_msg=str(seed))
        for name in written.columns.difference(numeric.columns):
            assert list(table.labels(name)) == list(written[name]), seed
        read_back += 1
    assert read_back >= share * draws  # refusing everything would be no reading
