"""Find two features that matter only together, which no greedy split can see.

Each column becomes one bit a row: above its middle or not. The product of two columns with the sign
of the residual is then an xor and a count of bits, 64 rows at a time.
"""

import math

import numpy as np

from gbfs.core.gradients import Gradients
from gbfs.core.jit import inlined, kernel
from gbfs.core.table import Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.vectors import WIDTH, Vector, as_byte, as_float, count_bits, from_on, load, repeated, store

# The work budget. Wider tables are searched in groups of columns, so the cost stays linear.
_ROWS_A_SIDE = 2048
_GROUP = 2048

_TILE_WORDS = 4096  # they stay in the processor's nearest cache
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
    # Columns are compared a vector at a time. Those that fill up the last have no precision, and never win.
    n_padded = WIDTH * math.ceil(len(kept) / WIDTH)
    moments, padded = np.zeros((3, n_padded)), np.zeros((n_padded, n_words), np.uint64)
    moments[:, : len(kept)], padded[: len(kept)] = (means, effects, 1 / (1 - means**2)), bits
    blocks = padded.view(np.int64).reshape(-1, WIDTH, n_words).transpose(0, 2, 1).ravel()

    group = math.ceil(len(kept) / math.ceil(len(kept) / _GROUP))  # groups of equal size
    n_pairs = len(kept) * (group - 1) / 2
    floor = 2 * len(rows) * (math.log(n_pairs) + _MARGIN)
    strengths, partners = np.full(len(kept), floor), np.full(len(kept), -1)
    parts = count_parts(n_pairs * n_words / 4, n_threads)
    compared = (bits ^ signs).view(np.int64), blocks, len(rows), moments, group
    run_parts(_compare, parts, *compared, strengths, partners, np.empty((parts, _TILE_WORDS)))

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
    signed: np.ndarray,
    blocks: np.ndarray,
    n_rows: int,
    moments: np.ndarray,
    group: int,
    strengths: np.ndarray,
    partners: np.ndarray,
    scratch: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """Give each column the later one of its group with which it has the highest n·z², if above `strengths`.

    z is for the product of the centred columns, so that neither one's own effect counts. `signed` is each
    column's product with the residuals' signs, and `blocks` is laid out as (vector of columns, word, column).
    """
    n_columns, n_words = signed.shape
    means, effects, precisions, squares = moments[0], moments[1], moments[2], scratch[part]
    tile = WIDTH * max(1, _TILE_WORDS // (WIDTH * n_words))
    for base in range(0, n_columns, group):
        end = min(n_columns, base + group)
        for start in range(base - base % WIDTH, end, tile):
            stop = min(end, start + tile)
            for first in range(base + part, stop, parts):
                own, mean, effect, precision = signed[first], means[first], effects[first], precisions[first]
                strongest, stronger = strengths[first], 0
                for j in range(max(start, first - first % WIDTH), stop, WIDTH):
                    counts = _count_unlike(own, from_on(blocks, j * n_words))
                    alone = mean * load(effects, j) + load(means, j) * effect
                    product = as_float(n_rows - 2 * counts) - alone
                    square = product * product * (precision * load(precisions, j))
                    store(squares, j - start, square)
                    stronger |= as_byte(strongest < square)
                for j in range(max(start, first + 1), stop if stronger else 0):
                    if squares[j - start] > strengths[first]:
                        strengths[first], partners[first] = squares[j - start], j


@inlined
def _count_unlike(words: np.ndarray, block: np.ndarray) -> Vector:
    """The bits in which each column of a block differs from `words`."""
    counts, word = repeated(0), 0
    while True:  # LLVM leaves this form as it is, and there are often only four words
        for _ in range(4):
            counts = counts + count_bits(load(block, WIDTH * word) ^ words[np.uint64(word)])
            word += 1
        if word >= len(words):
            return counts
