"""Files dropped together are told apart by what they hold."""

import pytest

from gbfs.data import DataFile, Source
from gbfs.ui.data.dropped import sort_files

ROWS = "".join(f"r{k},{k % 7}.5,{k % 5},{k % 3},{k % 2}\n" for k in range(30))
TABLE = DataFile("table.csv", f"id,a,b,c,y\n{ROWS}".encode())
MATRIX = DataFile("matrix.csv", f"gene,s1,s2,s3,s4\n{ROWS}".encode())
SAMPLES = DataFile("p.csv", b"sample,group\ns1,case\ns2,case\ns3,control\ns4,control\n")


def test_a_table_of_features_and_groups_is_bags_and_one_of_samples_and_groups_is_not():
    source, bags = sort_files(
        [DataFile("g.csv", b"feature,group\na,first\nb,first\nc,second\n"), TABLE], None
    )
    assert (source.file, source.samples, list(bags)) == (TABLE, None, ["g.csv"])
    genes = DataFile("g.csv", b"gene,pathway\nr1,first\nr2,first\nr3,second\n")
    source, bags = sort_files([genes, SAMPLES, MATRIX], None)
    assert (source.file, source.samples, list(bags)) == (MATRIX, SAMPLES, ["g.csv"])


def test_a_test_file_validates_even_when_it_is_the_larger():
    held_out = DataFile("table_test.csv", TABLE.content + ROWS.encode())
    source, _ = sort_files([held_out, TABLE], None)
    assert (source.file, source.validation) == (TABLE, held_out)


def test_a_later_file_adds_to_the_table_or_replaces_it():
    assert sort_files([SAMPLES], Source(MATRIX))[0] == Source(MATRIX, samples=SAMPLES)
    assert sort_files([TABLE], Source(MATRIX))[0] == Source(TABLE)


@pytest.mark.parametrize(("name", "target"), [("table.csv", "y"), ("other.csv", None)])
def test_a_corrected_file_keeps_its_choices(name, target):
    source, _ = sort_files([DataFile(name, TABLE.content)], Source(TABLE).choosing(target="y"))
    assert source.choices.target == target
