"""Two processor instructions that numba does not emit by itself. LLVM finds each one's form on any machine.

The plain functions say what they do, and are what runs with the JIT off.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

LANES = 4


def count_bits(word: Any) -> int:
    return int(word).bit_count()


def add_lanes(sums: np.ndarray, at: Any, addends: np.ndarray, start: Any) -> None:
    """Both arrays are contiguous int64."""
    sums[at : at + LANES] += addends[start : start + LANES]


def _emit_count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


def _emit_add_lanes(_: Any, sums: Any, at: Any, addends: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(place: int) -> Any:
            data = context.make_array(signature.args[place])(context, builder, values[place]).data
            vector = ir.VectorType(ir.IntType(64), LANES)
            return builder.bitcast(builder.gep(data, [values[place + 1]]), vector.as_pointer())

        total = builder.add(builder.load(address(0), align=8), builder.load(address(2), align=8))
        builder.store(total, address(0), align=8)

    return types.void(sums, types.int64, addends, types.int64), emit


_count_bits: Any = intrinsic(_emit_count_bits)
_add_lanes: Any = intrinsic(_emit_add_lanes)
overload(count_bits, strict=False)(lambda word: lambda word: _count_bits(word))
overload(add_lanes, strict=False)(
    lambda sums, at, addends, start: lambda sums, at, addends, start: _add_lanes(sums, at, addends, start)
)
