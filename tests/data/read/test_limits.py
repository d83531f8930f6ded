"""Small files that unpack to gigabytes are refused or kept sparse, at the real limits."""

import gzip
import json
import struct
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

# The cap counts address space, of which threads and allocators reserve much that they never touch.
READER = """
import json, resource, sys
from gbfs import read_table

resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
for path in sys.argv[1:]:
    try:
        outcome = list(read_table(path).shape)
    except ValueError as error:
        outcome = str(error)
    peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
    print(json.dumps([outcome, int(peak.split()[1]) >> 10]))
"""


def write_long_text(path):
    column = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"a": column}), path, compression="zstd", store_schema=False)


def write_constant_columns(path):
    block = pa.table(dict.fromkeys(map(str, range(20)), np.ones(100_000)))
    with pq.ParquetWriter(path, block.schema) as writer:
        for _ in range(70):
            writer.write_table(block)


def write_sparse_arff(path, kind="real"):
    attributes = "".join(f"@attribute a{k} {kind}\n" for k in range(5000))
    path.write_text(f"@relation r\n{attributes}@data\n" + "{7 1}\n" * 40_000, "utf-8")


def write_sparse_nominal_arff(path):
    write_sparse_arff(path, "{0,1}")


def write_far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["GZ1000000"] = "a", "stray"
    book.save(path)


def write_shared_text(path):
    rows = "".join(f'<row r="{k}"><c r="A{k}" t="s"><v>0</v></c></row>' for k in range(1, 100_000))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 32_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")


def write_repeated_cell(path):
    cell = (
        '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    )
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")


def write_far_binary_cell(path):
    places = [(0, 0), (999_999, 207)]
    records = b"".join(struct.pack("<BBIBBIId", 0, 4, row, 5, 16, column, 0, 1) for row, column in places)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("xl/worksheets/sheet1.bin", records)


def write_gzip(path):
    path.write_bytes(gzip.compress(b"1,2\n" * (1 << 22)) * 300)


# What comes of each file, and the megabytes that the process may reach. The peak never falls.
CASES = {
    write_long_text: ("limit of 1 GB", 600),
    write_constant_columns: ("limit of 1 GB", 600),
    write_sparse_arff: ([40_000, 5000], 600),
    write_sparse_nominal_arff: ("limit of 1 GB", 600),
    write_far_cell: ("column GZ and row 1,000,000", 600),
    write_shared_text: ("limit of 1 GB", 600),
    write_repeated_cell: ("column ALL and row 1,000,000", 600),
    write_far_binary_cell: ("column GZ and row 1,000,000", 600),
    write_gzip: ("limit of 1 GB", 1700),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap and the peak are Linux's")
def test_a_small_file_cannot_ask_for_gigabytes(tmp_path):
    paths = [tmp_path / write.__name__ for write in CASES]
    for write, path in zip(CASES, paths, strict=True):
        write(path)
    done = subprocess.run([sys.executable, "-c", READER, *paths], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    for line, path, (expected, most) in zip(done.stdout.splitlines(), paths, CASES.values(), strict=True):
        outcome, peak = json.loads(line)
        assert expected in outcome if isinstance(expected, str) else outcome == expected, path.name
        assert peak < most, path.name
