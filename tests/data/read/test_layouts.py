"""A table is found however its file is laid out."""

import gzip
import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs import read_table
from gbfs.data import DataFile, Reading, text_rows
from gbfs.data.read import limits
from gbfs.data.read.delimited import DelimitedText
from gbfs.data.read.grid import body_of, columns_of_rows
from gbfs.data.read.layout import Layout
from gbfs.data.read.limits import Refusal
from gbfs.data.read.reader import read_file

CLEAN = pd.DataFrame(
    {
        "town": ["Köln", "Nîmes, Gard", "Cork", "Köln", "Cork", "Bern"],
        "size": [1.5, 20.25, 3.0, 4.75, 12.5, 6.5],
        "count": [12, 5, 7, 31, 9, 2],
        "kind": ["old", "new", "old", "new", "new", "old"],
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, _, BODY = TEXT.partition("\n")


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return content.getvalue()


SAME = {
    "clean": TEXT,
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "bars": CLEAN.to_csv(index=False, sep="|"),
    "spaces": CLEAN.to_csv(index=False, sep=" ").replace(" ", "   ").replace(",   G", ", G"),
    "spaces and a note below": CLEAN.to_csv(index=False, sep=" ") + "\nSource: survey\n",
    "space after each comma": TEXT.replace(",", ", ").replace(",  G", ", G"),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "cp1252": TEXT.encode("cp1252"),
    "UTF-16": TEXT.encode("utf-16"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "decomposed accents": TEXT.replace("ö", "o\u0308", 1),
    "sep line": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "title": "Towns of Europe, 2024\n\n" + TEXT,
    "padded title": "Towns,,,\n,,,\n" + TEXT,
    "export details": "Exported,2024-01-31\nRows,6\n" + TEXT,
    "comments": "# town, size, count, and kind\n# more\n" + TEXT + "# end\n",
    "group names above": "Place,Measures,,\n" + TEXT,
    "units": f"{HEADER}\n,km2,(n),\n{BODY}",
    "a survey's second header": f"{HEADER}\n,Response,Response,Response\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-,\n{BODY}",
    "empty rows": f"{HEADER}\n\n{BODY},,,\n  \n,,,\n",
    "empty columns": TEXT.replace("\n", ",,\n"),
    "comma after the header only": f"{HEADER},\n{BODY}",
    "comma after the rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "notes below": TEXT + "\nSource: a survey, 2024\n",
    "total": TEXT + "Total,48.5,66,\n",
    "total in Polish": TEXT + "Razem,48.5,66,\n",
    "header again": TEXT.replace("Cork,3", f"{HEADER}\nCork,3"),
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped(**{"data/t.csv": TEXT, "__MACOSX/._t.csv": "x", "README.txt": "x"}),
    "zip of a table named like a licence": zipped(**{"licenses_sold.csv": TEXT, "LICENSE.txt": "x"}),
    "zip of a lone table named like a licence": zipped(**{"license.txt": TEXT}),
    "Parquet": CLEAN.to_parquet(index=False),
    "workbook with notes first": workbook(notes=pd.DataFrame({"About": ["A survey"]}), data=CLEAN),
    "numbers as text in a workbook": workbook(data=CLEAN.astype(str)),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_like_the_clean_file(saved, variant):
    table = read_table(saved(SAME[variant]))
    pd.testing.assert_frame_equal(table, CLEAN)
    table.iloc[0] = CLEAN.iloc[1]  # Arrow's own arrays could not be written to


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3", "column 4"], 6),
        ("5.1,3.5,1.4,a\n4.9,3,1.4,a\n7,3.2,4.7,b\n", ["column 1", "column 2", "column 3", "column 4"], 3),
        ("1,2,3\n2,2,1\n1,3,3\n3,2,2\n", ["column 1", "column 2", "column 3"], 4),
        ("e,x,s\np,x,y\ne,b,s\np,b,s\n", ["column 1", "column 2", "column 3"], 4),
        ("colour,shape\nred,round\nblue,flat\nred,flat\n", ["colour", "shape"], 3),
        ("400,410,420,fat\n.1,.5,.2,3\n.3,.1,.9,4\n.2,.2,.1,6\n", ["400", "410", "420", "fat"], 3),
        ("0,1,2\n.1,.5,.2\n.3,.1,.9\n.2,.2,.1\n", ["0", "1", "2"], 3),
        ("gene,1007,1003\nTP53,1.5,2\nMYC,2,7\nKRAS,3,1\n", ["gene", "1007", "1003"], 3),
        ("country,2019,2020\nPeru,1.5,2\nChad,2,7\nFiji,3,1\n", ["country", "2019", "2020"], 3),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n"r3",5,1\n', ["column 1", "a", "b"], 3),
        ('"a" "b"\n"r,1" 1 2\n"r,2" 3 4\n"r,3" 5 1\n', ["column 1", "a", "b"], 3),
        ("a,a,,a (2)\n1,2,3,4\n5,6,7,8\n", ["a", "a (3)", "column 3", "a (2)"], 2),
        ("#,name,power\n1,x,5\n2,y,7\n", ["#", "name", "power"], 2),
        ("a,b,c\nNA,NA,x\n1,2,y\n3,4,x\n5,6,y\n", ["a", "b", "c"], 4),
        ("a,b,c,d\n1,2,3,x\n4,5,6,y\n7,8,9,x\n,,,y\n", ["a", "b", "c", "d"], 4),
        ("a,b,c,d\nx,,,\ny,1,2,3\nx,4,5,6\ny,7,8,1\n", ["a", "b", "c", "d"], 4),
        ("a,b\n1,2\n", ["a", "b"], 1),
        ("Tea?,Age?\nResponse,Response\nYes,old\nNo,young\n", ["Tea?", "Age?"], 2),
        ("id,Tea?,Age?\n,Response,Response\n1,5,30\n2,4,41\n3,4,28\n", ["id", "Tea?", "Age?"], 3),
        (
            "id,Tea?,Pets?,\n,Response,Cat,Dog\n1,Yes,Cat,\n2,No,,Dog\n",
            ["id", "Tea?", "Pets?: Cat", "Pets?: Dog"],
            2,
        ),
        (",A,,B,\nid,x,y,x,y\n1,5,2,8,3\n2,4,1,7,7\n", ["id", "A: x", "A: y", "B: x", "B: y"], 2),
        ("Trial,one,\nDose,Response,n\n1,5,3\n2,4,3\n", ["Dose", "Response", "n"], 2),
        ("word\nred\ndark blue\n", ["word"], 2),
    ],
)
def test_names_and_rows(saved, text, names, rows):
    table = read_table(saved(text))
    assert (table.columns.tolist(), len(table)) == (names, rows)


@pytest.mark.parametrize("beside", ["{line},checked", "{line},{k}", "{k},{line}", "{line},0"])
@pytest.mark.parametrize("footer", [["Source: a survey,,,"], [",,,", "Source: a survey,,,", "Draft,,,"]])
def test_notes_below_are_skipped_though_a_column_is_filled_down_beside_them(saved, beside, footer):
    lines = [beside.format(line=line, k=k) for k, line in enumerate([*BODY.splitlines(), *footer])]
    table = read_table(saved("\n".join([beside.replace("0", "z").format(line=HEADER, k="no"), *lines])))
    pd.testing.assert_frame_equal(table[CLEAN.columns], CLEAN)


@pytest.mark.parametrize("samples", [2, 200])
@pytest.mark.parametrize("first", ["#taxon", "taxon"])
@pytest.mark.parametrize(("separator", "inside"), [("\t", "; "), ("\t", "|"), (",", ";"), ("\t", ",")])
def test_a_mark_that_the_header_lacks_is_no_separator(saved, separator, inside, first, samples):
    taxa = [inside.join(f"{rank}__{k}" for rank in "kpcofgs") for k in range(30)]
    counts = pd.DataFrame({first: taxa} | {f"S{j}": [j * k % 7 for k in range(30)] for j in range(samples)})
    lines = [separator.join(map(str, row)) for row in [counts.columns, *counts.to_numpy()]]
    pd.testing.assert_frame_equal(read_table(saved("\n".join(["# From a biom file", *lines]))), counts)


def test_a_note_below_is_not_told_as_a_short_row(saved):
    assert len(read_table(saved(SAME["notes below"])).attrs["notes"]) == 1


@pytest.mark.parametrize("variant", ["gzip", "zip", "numbers as text in a workbook"])
def test_a_packed_file_with_a_wrong_byte_is_read_or_called_damaged(variant):
    whole = SAME[variant]
    for place in range(max(4, len(whole) - 120), len(whole)):
        content = whole[:place] + b"\xfe" + whole[place + 1 :]
        try:
            assert text_rows(content) == text_rows(whole)
        except ValueError as error:
            assert any(cause in str(error) for cause in ("damaged", "one table", "limit of 1 GB"))


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1250", ["Plzeň", "Žďár nad Sázavou", "České Budějovice", "Třebíč"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk", "Białystok"]),
        ("cp1251", ["Москва", "Казань", "Омск", "Тверь"]),
        ("cp1252", ["São Paulo", "Brasília", "Belém", "Natal"]),
        ("cp1253", ["Αθήνα", "Πάτρα", "Λάρισα", "Βόλος"]),
        ("cp1254", ["İstanbul", "Muğla", "Şanlıurfa", "Aydın"]),
        ("cp932", ["東京", "大阪", "さいたま", "京都"]),
    ],
)
def test_a_windows_encoding_is_read_and_told_with_a_word_to_check(saved, encoding, towns):
    text = "town;size\n" + "".join(f"{town};{k}\n" for k, town in enumerate(towns * 2))
    table = read_table(saved(text.encode(encoding)))
    assert table["town"].tolist() == towns * 2
    assert f'({encoding}). If "{towns[0]}" is garbled' in table.attrs["notes"][0]
    assert read_table(saved(text.encode(encoding)), encoding=encoding).attrs["notes"] == ()
    assert read_table(saved(text)).attrs["notes"] == ()


def test_the_header_row_can_be_given(saved):
    assert read_table(saved("7,3\n1,2\n4,5\n"), header_row=1).columns.tolist() == ["7", "3"]
    assert len(read_table(saved("a,b\nc,d\n"), header_row=0)) == 2


def test_short_rows_are_padded_and_told(saved):
    table = read_table(saved("a,b,c\n1,2,3\n4,5\n6,7,8\n"))
    assert table.fillna(0).to_numpy().tolist() == [[1, 2, 3], [4, 5, 0], [6, 7, 8]]
    assert "row 3" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (TEXT + "Graz,1,5,7,old\n", "Row 8 has 5 values"),
        (TEXT.replace("12,old", '12,"old').replace('"Nîmes, Gard"', "Nîmes"), "never closed"),
        ('[{"a": 1}]', "JSON"),
        (gzip.compress(TEXT.encode())[:-20], "cannot be unpacked"),
        (zipped(a=TEXT, b=TEXT), "one table"),
        (SAME["Parquet"][:-20], "Parquet"),
        (SAME["numbers as text in a workbook"][:-200], "cannot be unpacked"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not text"),
        ("@relation r\n@attribute a real\n@data\nx\n", "ARFF"),
        ("1 1:1 300000:1\n0 2:1\n", "limit is 200,000"),
        ("x," * 200_005 + "x\n", "limit is 200,000"),
    ],
    ids=lambda value: value if len(value) < 25 and isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(saved, content, cause):
    with pytest.raises(ValueError, match=f"table.csv: .*{cause}"):
        read_table(saved(content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: zipped(a=content)])
def test_the_size_limit_counts_unpacked_bytes(saved, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(ValueError, match="limit of 1 GB"):
        read_table(saved(pack(b"1,2\n" * 2000)))


@pytest.mark.parametrize("variant", ["clean", "Parquet", "numbers as text in a workbook"])
def test_the_limit_on_values_holds(saved, monkeypatch, variant):
    monkeypatch.setattr(limits, "MAX_VALUES", 20)
    with pytest.raises(ValueError, match="the limit is 20"):
        read_table(saved(SAME[variant]))


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_wide_table_keeps_the_order_and_types_of_its_columns(saved, write):
    wide = pd.concat([CLEAN.add_suffix(f" {k}") for k in range(40)], axis=1)
    table = read_table(saved(write(wide, index=False)))
    pd.testing.assert_frame_equal(table, wide)


def test_text_rows_are_trimmed_and_may_be_ragged():
    assert text_rows(b"a; b;c\n\nd;e\n") == [("a", "b", "c"), ("d", "e")]


@given(st.lists(st.sampled_from([*',;\t\n\n\r" #-.:/', "1", "07", "2.5", "a", "NA", "é", "\0", "1/2/2020"])))
def test_any_text_gives_a_table_or_a_message(pieces):
    try:
        table = read_file(DataFile("t.csv", "".join(pieces).encode()), Reading())
    except ValueError as error:
        assert type(error.__cause__) in (ValueError, Refusal)
    else:
        assert table.frame.columns.is_unique
        assert len(table.profile) == table.frame.shape[1]


@given(
    st.lists(
        st.tuples(st.floats(allow_nan=False), st.integers(-(2**62), 2**62), st.text('xy ,;"\n', max_size=6)),
        min_size=3,
    ),
    st.sampled_from(",;\t"),
)
def test_what_pandas_writes_comes_back(rows, separator):
    table = pd.DataFrame([(a, b, f"w{c}w") for a, b, c in rows], columns=["a", "b", "c"])
    content = table.to_csv(index=False, sep=separator).encode()
    read = read_file(DataFile("t.csv", content), Reading()).frame
    pd.testing.assert_frame_equal(read, table, check_dtype=False, check_exact=True)


@given(
    st.lists(st.lists(st.sampled_from(["1", "x", "", '"a,b"', '"a\nb"']), max_size=3), min_size=1),
    st.sampled_from(["\n", "\r\n"]),
)
def test_uneven_rows_keep_their_places(rows, end):
    text = DelimitedText("".join(",".join(row) + end for row in [["a", "b", "c"], *rows]).encode(), ",")
    layout = Layout(0, 1, 3, ("a", "b", "c"), ())
    quick, plain = text.columns(layout), columns_of_rows(body_of(text.rows(), layout), 3)
    assert quick == plain
