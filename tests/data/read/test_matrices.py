"""GEO series matrices, GCT with CLS, QIIME, featureCounts, and plain matrices with a row of classes."""

import pandas as pd
import pytest

from gbfs import read_table
from gbfs.data import Choices, DataFile, Reading, load_dataset
from gbfs.data.joining import assemble, describes_samples
from gbfs.data.read.reader import read_file

GEO = """!Series_title|"A "quoted" title, of 5""
!Series_type|"Expression profiling by array"

!Sample_title|"liver 1"|"liver 2"|"lung 1"|"lung 2"
!Sample_type|"RNA"|"RNA"|"RNA"|"RNA"
!Sample_characteristics_ch1|"age: 50"|"stage: II"|"age: 61; stage: I"|"age: NA"
!Sample_characteristics_ch1|"stage: I"|""|""|"drug: a, b"
!Sample_characteristics_ch2|"age: 1"|"age: 2"|"age: 3"|"age: 4"
!Sample_supplementary_file|"a"|"b"|"c"|"d"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"|"GSM3"|"GSM4"
"007"|1.5|null|3|4
"1.10"|5|6||8
!series_matrix_table_end
"""
GCT = """#1.2
2|4
Name|Description|a|b|c|d
TP53|5' end|1|2|3|4
MYC|7|0|6|7|8
"""
GCT_3 = """#1.3
2|4|2|2
id|symbol|entrez|a|b|c|d
dose|na|na|1|-666|10|10
cell|na|na|MCF7|PC3|MCF7|PC3
TP53|p53|7157|1|2|3|4
MYC|myc|4609|0|6|7|8
"""
QIIME = """# Constructed from biom file
#OTU ID|001|002|1.10|x|taxonomy
0|1.0|2.0|3.0|4.0|k__Bacteria; p__"Firmicutes"
1|0.0|6.0|7.0|8.0|Unassigned
"""
MAPPING = """# Written by hand
sample-id|site|subject|ph
#q2:types|categorical|categorical|numeric
#q2:missing|||INSDC:missing
1.10|gut|2|7
#002|gut|1|6
001|skin|1|not collected
"""
FEATURECOUNTS = """# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "genes.gtf"
Geneid|Chr|Start|End|Strand|Length|level|{}
TP53|1;1|5;9|7;12|+;+|7|2|1|2
MYC|8|100|200|-|101|1|0|6
"""


def read(text, newline="\n"):
    return read_file(DataFile("file", text.replace("|", "\t").replace("\n", newline).encode()), Reading())


def columns(table):
    return {name: [None if pd.isna(cell) else cell for cell in held] for name, held in table.frame.items()}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_geo_characteristics_go_by_their_keys_and_not_their_lines(newline):
    table = read(GEO, newline)
    assert columns(table) == {
        "sample": ["GSM1", "GSM2", "GSM3", "GSM4"],
        "age": [50, None, 61, None],
        "stage": ["I", "II", "I", None],
        "drug": [None, None, None, "a, b"],
        "age (ch2)": [1, 2, 3, 4],
        "title": ["liver 1", "liver 2", "lung 1", "lung 2"],
        "007": [1.5, None, 3, 4],
        "1.10": [5, 6, None, 8],
    }
    assert set(table.frame.columns) - set(table.annotations) == {"007", "1.10"}
    assert not table.sequenced


def test_a_series_matrix_without_values_describes_the_samples_of_its_counts():
    samples = read(GEO.replace('"007"|1.5|null|3|4\n"1.10"|5|6||8\n', ""))
    counts = read("gene|lung 2|liver 1|liver 2|lung 1\na|4|1|2|3\nb|0|7|0|5\n")
    assert describes_samples(counts, samples)
    assert columns(assemble(counts, samples))["age (ch2)"] == [4, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GEO.partition("!series_matrix_table_end")[0], "cut short"),
        ("^SERIES = GSE1\n!Series_title = a\n!Series_type = b\nID_REF|VALUE\na|1\n", "no series matrix"),
        (GCT.replace("2|4", "3|4", 1), "declares 3 rows and 4 samples, but has 2 and 4"),
        (GCT + "KRAS|a|1|2|3|4|5\n", "Row 6 has 7 values"),
        ("4 2 1\n# a b\n0 1 1\n", "declares 4 samples, but has 3"),
        ("4 2 1\n# a b\n0 1 1 2\n", "declares 2 classes"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_gct_descriptions_are_no_samples_and_its_fields_are_phenotypes():
    values = {"sample": list("abcd"), "TP53": [1, 2, 3, 4], "MYC": [0, 6, 7, 8]}
    assert columns(read(GCT)) == values
    assert columns(read(GCT_3)) == values | {"dose": [1, None, 10, 10], "cell": ["MCF7", "PC3"] * 2}
    assert read(GCT).sequenced
    assert not read(GCT.replace("|0|", "|20|")).sequenced


@pytest.mark.parametrize(
    ("names", "labels", "is_noted"),
    [
        ("# ALL AML", "AML ALL ALL AML", False),
        ("#AML|ALL", "0|1|1|0|", False),
        ("# AML ALL", "1 2\n2 1", False),
        ("# ALL AML", "1 0 0 1", True),
        ("# AML ALL", "m l l m", True),
    ],
)
def test_cls_labels_are_names_or_codes(names, labels, is_noted):
    matrix, classes = read(GCT), read(f"4 2 1\n{names}\n{labels}\n")
    assert describes_samples(matrix, classes)
    assert not describes_samples(classes, matrix)
    table = assemble(matrix, classes)
    assert columns(table)[table.target] == columns(table)["class"] == ["AML", "ALL", "ALL", "AML"]
    assert bool(classes.notes) == is_noted


def test_a_cls_file_may_hold_numbers_and_must_have_one_for_each_sample():
    plain = read("gene|a|b|c|d\nx|1|2|3|4\ny|5|3|1|9\n")
    assert columns(assemble(plain, read("#numeric\n#age\n30 41.5 7 9\n")))["class"] == [30, 41.5, 7, 9]
    with pytest.raises(ValueError, match="4 samples and the CLS file 3"):
        assemble(read(GCT), read("3 2 1\n# a b\n0 1 1\n"))


def test_a_qiime_table_joins_its_mapping_file_whose_types_stand():
    matrix, mapping = read(QIIME), read(MAPPING)
    assert describes_samples(matrix, mapping)
    assert columns(assemble(matrix, mapping)) == {
        "site": ["skin", "gut"],
        "subject": ["1", "2"],
        "ph": [None, 7],
        "sample": ["001", "1.10"],
        "0": [1, 3],
        "1": [0, 7],
    }


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: text.replace("#OTU", "Exported|today\n\n#OTU"),
        lambda text: text.replace("taxonomy\n", "taxonomy\nunit|reads|reads|reads|reads|\n"),
        lambda text: text.replace("1234", "1.234"),
        lambda text: text.replace("|", ";").replace("g 1", "g\xa01"),
    ],
    ids=["title", "units", "thousands", "semicolons"],
)
def test_an_untidy_table_of_counts_reads_as_a_clean_one(untidy):
    rows = "".join(f"g {k}|{k}|1234|0|{k * k}|Bacteria\n" for k in range(6))
    text = f"# Constructed from biom file\n#OTU ID|a|b|c|d|taxonomy\n{rows}"
    assert columns(read(untidy(text))) == columns(read(text))


def test_a_transposed_qiime_table_is_known_by_its_mapping_file():
    table = assemble(read("#OTU ID|t1|t2\n001|1|2\n1.10|3|4\n"), read(MAPPING))
    assert columns(table)["t2"] == [2, 4]


@pytest.mark.parametrize(
    "paths",
    ["x/WT_1.sorted.bam|x/KO_1.sorted.bam", "/WT_1/hits.bam|/KO_1/hits.bam", "WT_1Aligned.out.sam|KO_1.bam"],
)
def test_featurecounts_gives_samples_by_their_short_names_and_joins_by_either(paths):
    table = read(FEATURECOUNTS.format(paths))
    assert columns(table) == {"sample": ["WT_1", "KO_1"], "TP53": [1, 2], "MYC": [0, 6]}
    for first, second in (paths.split("|"), ("WT_1", "KO_1")):
        assert columns(assemble(table, read(f"file|dose\n{second}|2\n{first}|1\n")))["dose"] == [1, 2]


@pytest.mark.parametrize("place", [0, 1, 9])
def test_a_row_of_words_in_a_matrix_describes_its_samples(place):
    rows = ["gene|a|b|c|d", *(f"g{k}|{k}|2.5|{k * k}|0" for k in range(8))]
    rows.insert(place, "group|ill|ill|well|NA")
    table = assemble(read("\n".join(rows)), turned=True)
    assert (table.annotations, table.frame.shape) == (("group", "sample"), (4, 10))
    assert columns(table)["group"] == ["ill", "ill", "well", None]
    assert table.notes == ("Turned the table: 4 samples, 8 features.",)


def test_real_matrices_give_their_documented_samples(data_dir):
    field = data_dir / "field"
    geo = read_table(field / "GSE19161_series_matrix.txt.gz")
    assert geo["event indicator"].value_counts().to_dict() == {"event": 32, "censored": 29}
    assert (geo.shape, geo["survival in months"].max(), geo.at[0, "121_at"]) == ((61, 662), 82, 10.03559303)
    gct = load_dataset(field / "miGCM_expressed.gct", Choices("class"), field / "miGCM_218.mal.slice.cls")
    assert (gct.X.shape, gct.y.value_counts().to_dict()) == ((75, 187), {"Tumor": 43, "Normal": 32})
    counts = read_table(field / "acinetobacter_counts.txt")
    assert (counts.shape, counts.iloc[0, :2].tolist()) == ((9, 3684), ["DlpsB_1", 11588])
