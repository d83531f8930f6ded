from gbfs.words import quoted


def test_long_names_that_differ_only_at_the_end_stay_different():
    first, second = (quoted("x" * 79 + end) for end in "ab")
    assert first != second
    assert len(first) == 62
