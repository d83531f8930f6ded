"""Eight numbers at a time, for loops that are too short or too tangled for numba to vectorise by itself.

Each plain function says what it does, and is what runs with the JIT off, where a vector is a NumPy array.
Above it stands its compiled form, for which LLVM finds the instructions of any processor. Vectors take the
operators listed below, with each other and with numbers. Their arrays are contiguous, with one dimension.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model, type_callable

from gbfs.core.jit import Function, inlined

WIDTH = 8
LANES = 4  # a row's outputs are added so many at a time

Vector: TypeAlias = Any

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _Type(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"vector of {dtype}")


@register_model(_Type)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Type) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), WIDTH))


class _Call:
    """A call that is being compiled."""

    def __init__(self, context: Any, builder: Any, called: Any, values: Any) -> None:
        self.context, self.ir, self.kinds, self.values = context, builder, called.args, values
        self.result = context.get_value_type(called.return_type)

    def number(self, place: int, kind: Any = types.int64) -> Any:
        return self.context.cast(self.ir, self.values[place], self.kinds[place], kind)

    def vector(self, place: int, kind: _Type) -> Any:
        """An argument. A number is repeated."""
        is_vector = isinstance(self.kinds[place], _Type)
        return self.values[place] if is_vector else self.repeated(self.number(place, kind.dtype))

    def repeated(self, number: Any) -> Any:
        one = self.ir.insert_element(ir.VectorType(number.type, WIDTH)(None), number, _I32(0))
        return self.shuffled(one, one, [0] * WIDTH)

    def shuffled(self, first: Any, second: Any, places: list[int]) -> Any:
        return self.ir.shuffle_vector(first, second, ir.VectorType(_I32, len(places))(places))

    def array(self, place: int) -> Any:
        return self.context.make_array(self.kinds[place])(self.context, self.ir, self.values[place])

    def address(self, place: int, width: int = WIDTH) -> Any:
        """Of a vector in the array that is this argument, at the index that is the next."""
        first = self.ir.gep(self.array(place).data, [self.number(place + 1)])
        kind = ir.VectorType(self.context.get_data_type(self.kinds[place].dtype), width)
        return self.ir.bitcast(first, kind.as_pointer())

    def llvm(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, kind, f"llvm.{name}"), values)


def _compiled(result: Callable[..., Any], emit: Callable[[_Call], Any]) -> Callable[[Function], Function]:
    """`result` gives the type of a call from the types of its arguments, and `emit` its instructions."""

    def register(plain: Function) -> Function:
        type_callable(plain)(lambda _: result)
        lower_builtin(plain, types.VarArg(types.Any))(lambda *call: emit(_Call(*call)))
        return plain

    return register


def _like(element: Any) -> Callable[[Any], Any]:
    return lambda value: _Type(element) if isinstance(value, _Type) else element


def _operator(function: Any, on_integers: str, on_floats: str = "") -> None:
    """The names are those of the builder's methods, or the sign of a comparison."""
    compares = not on_integers.isidentifier()

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            vector = next((kind for kind in kinds if isinstance(kind, _Type)), None)
            return vector and signature(_Type(types.boolean) if compares else vector, *kinds)

    def emit(*parts: Any) -> Any:
        call = _Call(*parts)
        kind = next(kind for kind in call.kinds if isinstance(kind, _Type))
        both, is_float = (call.vector(0, kind), call.vector(1, kind)), isinstance(kind.dtype, types.Float)
        if compares:
            method = "fcmp_ordered" if is_float else "icmp_signed" if kind.dtype.signed else "icmp_unsigned"
            return getattr(call.ir, method)(on_integers, *both)
        return getattr(call.ir, on_floats if is_float else on_integers)(*both)

    for kinds in (_Type, _Type), (_Type, types.Number), (types.Number, _Type):
        lower_builtin(function, *kinds)(emit)


_operator(operator.add, "add", "fadd")
_operator(operator.sub, "sub", "fsub")
_operator(operator.mul, "mul", "fmul")
_operator(operator.truediv, "sdiv", "fdiv")
_operator(operator.rshift, "ashr")
_operator(operator.and_, "and_")
_operator(operator.or_, "or_")
_operator(operator.xor, "xor")
_operator(operator.eq, "==")
_operator(operator.ne, "!=")
_operator(operator.lt, "<")
_operator(operator.le, "<=")


@_compiled(lambda array, at: _Type(array.dtype), lambda call: call.ir.load(call.address(0), align=1))
def load(array: np.ndarray, at: Any) -> Vector:
    return array[at + np.arange(WIDTH)]


def _load_up_to_end(call: _Call) -> Any:
    left = call.repeated(call.ir.sub(call.array(0).nitems, call.number(1)))
    within = call.ir.icmp_signed("<", left.type(list(range(WIDTH))), left)
    name, address = f"masked.load.v{WIDTH}f{call.kinds[0].dtype.bitwidth}.p0", call.address(0)
    loaded = call.llvm(name, address.type.pointee, address, _I32(1), within, address.type.pointee(None))
    return loaded if loaded.type == call.result else call.ir.fpext(loaded, call.result)


@_compiled(lambda array, at: _Type(types.float64), _load_up_to_end)
def load_floats(array: np.ndarray, at: Any) -> Vector:
    """As float64, with zeros beyond the array's end."""
    return np.append(array[at : at + WIDTH], np.zeros(WIDTH))[:WIDTH]


def _transpose(call: _Call) -> None:
    def address(place: int, steps: int, width: int) -> Any:
        at = call.ir.add(call.number(place), call.ir.mul(call.number(place + 1), _I64(steps)))
        return call.ir.bitcast(call.ir.gep(call.array(0).data, [at]), ir.VectorType(_I64, width).as_pointer())

    rows = [call.ir.load(address(1, row, LANES), align=8) for row in range(WIDTH)]
    while len(rows) > 2:
        joined = list(range(2 * rows[0].type.count))
        rows = [call.shuffled(rows[row], rows[row + 1], joined) for row in range(0, len(rows), 2)]
    for lane in range(LANES):
        column = call.shuffled(rows[0], rows[1], list(range(lane, LANES * WIDTH, LANES)))
        call.ir.store(column, address(3, lane, WIDTH), align=8)


@_compiled(lambda cells, source, source_step, target, target_step: types.none, _transpose)
def transpose(cells: np.ndarray, source: int, source_step: int, target: int, target_step: int) -> None:
    """Copy WIDTH rows of LANES int64 to LANES rows of WIDTH. Rows lie a step apart."""
    rows, lanes = np.arange(WIDTH), np.arange(LANES)[:, None]
    cells[target + target_step * lanes + rows] = cells[source + source_step * rows + lanes]


def _store(call: _Call) -> None:
    call.ir.store(call.vector(2, _Type(call.kinds[0].dtype)), call.address(0), align=1)


@_compiled(lambda array, at, vector: types.none, _store)
def store(array: np.ndarray, at: Any, vector: Vector) -> None:
    array[at + np.arange(WIDTH)] = vector


def _add_lanes(call: _Call) -> None:
    sums, addends = call.address(0, LANES), call.address(2, LANES)
    call.ir.store(call.ir.add(call.ir.load(sums, align=8), call.ir.load(addends, align=8)), sums, align=8)


@_compiled(lambda sums, at, addends, start: types.none, _add_lanes)
def add_lanes(sums: np.ndarray, at: Any, addends: np.ndarray, start: Any) -> None:
    sums[at : at + LANES] += addends[start : start + LANES]


@_compiled(lambda number: _Type(types.unliteral(number)), lambda call: call.repeated(call.values[0]))
def repeated(number: Any) -> Vector:
    return np.full(WIDTH, number)


def _counting(call: _Call) -> Any:
    return call.ir.add(call.repeated(call.number(0)), call.result(list(range(WIDTH))))


@_compiled(lambda first: _Type(types.int64), _counting)
def counting_from(first: int) -> Vector:
    return first + np.arange(WIDTH)


def _choose(call: _Call) -> Any:
    return call.ir.select(call.values[0], call.values[1], call.vector(2, call.kinds[1]))


@_compiled(lambda mask, chosen, other: chosen, _choose)
def where(mask: Vector, chosen: Vector, other: Any) -> Vector:
    return np.where(mask, chosen, other)


def _running_sums(call: _Call) -> Any:
    sums = call.values[0]
    for shift in 1, 2, 4:
        moved = call.shuffled(call.result(None), sums, list(range(WIDTH - shift, 2 * WIDTH - shift)))
        sums = call.ir.add(sums, moved)
    return sums


@_compiled(lambda whole: whole, _running_sums)
def running_sums(whole: Vector) -> Vector:
    return np.cumsum(whole)


@_compiled(
    lambda vector, before: vector,
    lambda call: call.shuffled(call.values[1], call.values[0], list(range(WIDTH - 1, 2 * WIDTH - 1))),
)
def previous(vector: Vector, before: Vector) -> Vector:
    """Each number's neighbour on the left. The first one's is the last of `before`."""
    return np.append(before[-1], vector[:-1])


@_compiled(lambda vector: vector.dtype, lambda call: call.ir.extract_element(call.values[0], _I32(WIDTH - 1)))
def last_of(vector: Vector) -> Any:
    return vector[-1]


@_compiled(
    lambda whole: types.int64, lambda call: call.llvm(f"vector.reduce.smax.v{WIDTH}i64", _I64, call.values[0])
)
def highest_of(whole: Vector) -> int:
    return int(whole.max())


def _sum(call: _Call) -> Any:
    sums = call.values[0]
    for shift in 4, 2, 1:
        sums = call.ir.fadd(sums, call.shuffled(sums, sums, [lane ^ shift for lane in range(WIDTH)]))
    return call.ir.extract_element(sums, _I32(0))


@_compiled(lambda floats: types.float64, _sum)
def sum_of(floats: Vector) -> float:
    return float(floats.reshape(2, 2, 2).sum(axis=0).sum(axis=0).sum())


@_compiled(
    lambda mask: types.int64,
    lambda call: call.ir.zext(call.ir.bitcast(call.values[0], ir.IntType(WIDTH)), _I64),
)
def as_byte(mask: Vector) -> int:
    """With the first lane in the lowest bit."""
    return int(np.packbits(mask, bitorder="little")[0])


def _from_on(call: _Call) -> Any:
    array, start = call.array(0), call.number(1)
    array.data, array.nitems = call.ir.gep(array.data, [start]), call.ir.sub(array.nitems, start)
    array.shape = cgutils.pack_array(call.ir, [array.nitems])
    return impl_ret_borrowed(call.context, call.ir, call.kinds[0], array._getvalue())


@_compiled(lambda array, start: array, _from_on)
def from_on(array: np.ndarray, start: Any) -> np.ndarray:
    """A slice that trusts `start` to lie within the array, and so takes one instruction."""
    return array[start:]


# The rest take one number too.


def _count_bits(call: _Call) -> Any:
    is_vector = isinstance(call.kinds[0], _Type)
    return call.llvm(f"ctpop.{f'v{WIDTH}' * is_vector}i64", call.result, call.values[0])


@_compiled(_like(types.int64), _count_bits)
def count_bits(word: Any) -> Any:
    return np.bitwise_count(np.uint64(word)).astype(np.int64)


@_compiled(_like(types.int64), lambda call: call.ir.bitcast(call.values[0], call.result))
def bits_of(x: Any) -> Any:
    return np.float64(x).view(np.int64)


@_compiled(_like(types.float64), lambda call: call.ir.bitcast(call.values[0], call.result))
def float_of(bits: Any) -> Any:
    return np.int64(bits).view(np.float64)


@inlined
def as_float(whole: Any) -> Any:
    """Of an int64 below 2⁵¹. At 1.5 × 2⁵² a float's last bit is worth 1, so adding to its bits converts."""
    return float_of(whole + 0x4338000000000000) - 1.5 * 2.0**52


@inlined
def count_true(mask: Vector) -> int:
    return count_bits(as_byte(mask))
