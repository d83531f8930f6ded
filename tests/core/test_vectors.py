import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gbfs.core import vectors as v
from gbfs.core.jit import Bound


@numba.njit
def use_everything(whole, floats, small, at, out):
    a, b, x = v.load(whole, at), v.load(whole, 2 * at), v.load_floats(floats, at)
    v.store(out, 0, v.running_sums(a) - v.previous(a, b) + v.last_of(b))
    v.store(out, 8, v.where((a < b) | (v.counting_from(at) == 5), (a >> 3) ^ b, 7))
    v.store(out, 16, v.bits_of(v.as_float(a) * x / (1.5 + v.as_float(b & 255))))
    v.store(out, 24, v.count_bits(a & 0xFFFFFF) * v.repeated(at) + v.load(v.from_on(whole, 2), at))
    v.add_lanes(out, 24, whole, at)
    v.transpose(out, 0, 4, 32, 9)
    return v.highest_of(b), v.sum_of(x), v.as_byte(v.load(small, 0) <= 200), v.count_true(a != b)


@given(
    arrays.arrays(np.int64, 40, elements=st.integers(-(2**40), 2**40)),
    arrays.arrays(np.float32, st.integers(0, 20), elements=st.floats(-1e6, 1e6, width=32)),
    arrays.arrays(np.uint8, 8),
    st.integers(0, 12),
)
def test_each_compiled_form_does_what_its_plain_function_says(whole, floats, small, at):
    compiled, plain = np.zeros((2, 70), np.int64)
    inputs = whole, floats, small, at
    assert use_everything(*inputs, compiled) == use_everything.py_func(*inputs, plain)
    np.testing.assert_array_equal(compiled, plain)


def test_a_bound_kernel_with_several_versions_keeps_to_the_right_one():
    @numba.njit
    def add(array, number):
        return array[0] + number

    floats, whole = Bound(add, np.array([0.5])), Bound(add, np.array([2]))
    assert [floats(1), floats(2), whole(1), whole(2), floats(3)] == [1.5, 2.5, 3, 4, 3.5]
