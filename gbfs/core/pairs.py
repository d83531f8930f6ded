"""Find two features that matter only together, which no greedy split can see.

Each column becomes one bit a row: above its middle or not. The product of two columns with the sign
of the residual is then an xor and a count of bits, 64 rows at a time.
"""

import math

import numpy as np

from gbfs.core.gradients import Gradients
from gbfs.core.instructions import count_bits
from gbfs.core.jit import kernel
from gbfs.core.table import Table
from gbfs.core.threads import count_parts, run_parts

# The work budget. Wider tables are searched in groups of columns, so the cost stays linear.
_ROWS_A_SIDE = 2048
_GROUP = 2048

_TILE = 256  # columns
_LEAST_VARIANCE = 0.5  # of a ±1 column: its smaller side has about 15% of the rows
_MARGIN = 3.0  # nats above the log of the number of pairs that were compared
_MOST_PAIRS = 3


def find_pairs(
    table: Table, features: np.ndarray, gradients: Gradients, random: np.random.Generator, n_threads: int
) -> list[tuple[int, int]]:
    """The best few pairs whose joint effect is beyond chance. Of copies, the first listed stands."""
    columns = table.columns[features]
    features = features[(columns["common"] < 0) & ~columns["categorical"]]
    rows = _telling_rows(gradients, random)
    if len(features) < 2 or len(rows) < 32:
        return []
    n_words = 4 * math.ceil(len(rows) / 256)  # they are compared four at a time
    bits = np.zeros((len(features), n_words), np.uint64)
    flags = np.zeros((n_threads, 64 * n_words), np.uint8)
    parts = count_parts(len(features) * len(rows), n_threads)
    run_parts(_pack_bits, parts, table, features, rows, flags, flags.view(np.uint64), bits)
    signs = np.packbits(np.arange(64 * n_words) < len(rows) // 2, bitorder="little").view(np.uint64)

    # Grouping by a random hash of their bits drops copies, and does not depend on the order of the columns.
    multipliers = random.integers(2**63, size=n_words, dtype=np.uint64) | np.uint64(1)
    hashes = (bits ^ bits >> np.uint64(32)) @ multipliers
    kept = np.unique(hashes, return_index=True)[1]
    means = 1 - 2 * np.bitwise_count(bits).sum(axis=1) / len(rows)
    kept = kept[1 - means[kept] ** 2 >= _LEAST_VARIANCE]
    if len(kept) < 2:
        return []
    bits, means, features = bits[kept], means[kept], features[kept]
    effects = len(rows) - 2.0 * np.bitwise_count(bits ^ signs).sum(axis=1)
    moments = np.array([means, effects, 1 / (1 - means**2)])  # the last is each column's precision

    group = math.ceil(len(kept) / math.ceil(len(kept) / _GROUP))  # groups of equal size
    n_pairs = len(kept) * (group - 1) / 2
    floor = 2 * len(rows) * (math.log(n_pairs) + _MARGIN)
    strengths, partners = np.full(len(kept), floor), np.full(len(kept), -1)
    parts = count_parts(n_pairs * n_words / 4, n_threads)
    scratch = np.empty((parts, _TILE), np.int64), np.empty((parts, _TILE))
    words = np.ascontiguousarray(bits.T)
    run_parts(_compare, parts, words, signs, len(rows), moments, group, strengths, partners, *scratch)

    found = np.flatnonzero(partners >= 0)
    pairs: list[tuple[int, int]] = []
    for first in found[np.argsort(-strengths[found], kind="stable")]:
        pair = int(features[first]), int(features[partners[first]])
        if not any(feature in other for other in pairs for feature in pair):
            pairs.append(pair)
            if len(pairs) == _MOST_PAIRS:
                break
    return pairs


def _telling_rows(gradients: Gradients, random: np.random.Generator) -> np.ndarray:
    """The rows with the highest residuals, then as many with the lowest, for the output with most to gain."""
    packed, units = gradients
    sample = packed[:: max(1, len(packed) // 20_000), : len(units)] >> 32
    output = np.argmax(np.abs(sample).sum(axis=0) / units["g_scale"] * random.uniform(0.5, 1, len(units)))
    residuals = (packed[:, output] >> 32).astype(np.float32)
    residuals *= 1 + 1e-3 * random.random(len(residuals), np.float32)  # ties must not follow the file's order
    count = min(_ROWS_A_SIDE, int((residuals > 0).sum()), int((residuals < 0).sum()))
    if count == 0:
        return np.empty(0, np.int64)
    ordered = np.sort(residuals)
    highest = np.flatnonzero(residuals >= ordered[-count])
    lowest = np.flatnonzero(residuals <= ordered[count - 1])
    return np.concatenate([highest[:count], lowest[:count]])


@kernel
def _pack_bits(
    table: Table,
    features: np.ndarray,
    rows: np.ndarray,
    flags: np.ndarray,
    eight_flags: np.ndarray,
    bits: np.ndarray,
    part: int,
    parts: int,
) -> None:
    own = flags[part]
    for place in range(len(features) * part // parts, len(features) * (part + 1) // parts):
        column = table.columns[features[place]]
        codes, middle = table.codes[column["dense"]], column["middle"]
        for i in range(len(rows)):
            own[i] = codes[np.uint64(rows[i])] > middle
        for word in range(bits.shape[1]):
            gathered = np.uint64(0)
            for byte in range(8):  # the product moves the low bit of each of eight bytes into the top byte
                product = eight_flags[part, 8 * word + byte] * np.uint64(0x0102040810204080)
                gathered |= product >> np.uint64(56) << np.uint64(8 * byte)
            bits[place, word] = gathered


@kernel
def _compare(
    words: np.ndarray,
    signs: np.ndarray,
    n_rows: int,
    moments: np.ndarray,
    group: int,
    strengths: np.ndarray,
    partners: np.ndarray,
    all_counts: np.ndarray,
    all_squares: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """Give each column the later one of its group with which it has the highest n·z², if above `strengths`.

    z is for the product of the centred columns, so that neither one's own effect counts.
    """
    n_words, n_columns = words.shape
    counts, squares = all_counts[part], all_squares[part]
    for base in range(0, n_columns, group):
        end = min(n_columns, base + group)
        for start in range(base, end, _TILE):
            width = min(_TILE, end - start)
            means, effects, precisions = moments[0][start:], moments[1][start:], moments[2][start:]
            for first in range(base + part, start + width, parts):
                for j in range(width):
                    counts[j] = 0
                for w in range(0, n_words, 4):
                    a, b = words[w, first] ^ signs[w], words[w + 1, first] ^ signs[w + 1]
                    c, d = words[w + 2, first] ^ signs[w + 2], words[w + 3, first] ^ signs[w + 3]
                    aa, bb = words[w][start:], words[w + 1][start:]
                    cc, dd = words[w + 2][start:], words[w + 3][start:]
                    for j in range(width):
                        half = count_bits(a ^ aa[j]) + count_bits(b ^ bb[j])
                        counts[j] += half + count_bits(c ^ cc[j]) + count_bits(d ^ dd[j])
                mean, effect, precision = moments[0, first], moments[1, first], moments[2, first]
                strongest, any_stronger = strengths[first], False
                for j in range(width):
                    product = np.int32(n_rows - 2 * counts[j]) - (mean * effects[j] + means[j] * effect)
                    squares[j] = product * product * (precision * precisions[j])
                    any_stronger |= squares[j] > strongest
                if any_stronger:
                    for j in range(max(0, first + 1 - start), width):
                        if squares[j] > strengths[first]:
                            strengths[first], partners[first] = squares[j], start + j
