"""exp and log as plain arithmetic, good to 13 digits.

A loop that calls the C library's versions runs one row at a time. With these it runs in SIMD, several
times faster.
"""

import numpy as np

from gbfs.core.jit import inner_sum
from gbfs.core.vectors import bits_of, float_of

_LN2 = 0.6931471805599453
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


@inner_sum
def exp_negative(x: float) -> float:
    """exp(x) for x ≤ 0."""
    x = max(x, -200.0)
    twos = np.rint(x * (1 / _LN2))
    r = x - twos * _LN2
    tail = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * tail)))))
    return series * float_of(int(np.int64(np.int32(twos))) + 1023 << 52)


@inner_sum
def log(x: float) -> float:
    """log(x) for x > 0."""
    bits = bits_of(x)
    twos = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = float_of(bits - (twos << 52))
    z = (mantissa - 1) / (mantissa + 1)
    s = z * z
    series = 1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11 + s * (1 / 13 + s / 15))))))
    return float(np.int32(twos)) * _LN2 + 2 * z * series
