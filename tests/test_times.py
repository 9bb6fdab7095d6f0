from hypothesis import given
from hypothesis import strategies as st

from gazerange.times import NO_MATCH, containing_interval, nearest_sample
from support import START_NS

instants = st.integers(START_NS, START_NS + 200)


@given(st.lists(instants), st.sets(instants).map(sorted), st.integers(0, 30))
def test_nearest_sample_equals_a_plain_search(times, samples, max_gap):
    def search(time):
        close = [(abs(sample - time), i) for i, sample in enumerate(samples) if abs(sample - time) <= max_gap]
        return min(close)[1] if close else NO_MATCH

    assert nearest_sample(times, samples, max_gap).tolist() == [search(time) for time in times]


@given(st.lists(instants), st.sets(instants).map(sorted))
def test_containing_interval_includes_both_ends(times, edges):
    spans = list(zip(edges[::2], edges[1::2], strict=False))

    def search(time):
        return next((i for i, (start, end) in enumerate(spans) if start <= time <= end), NO_MATCH)

    found = containing_interval(times, [start for start, _ in spans], [end for _, end in spans])
    assert found.tolist() == [search(time) for time in times]


def test_an_interval_within_another_does_not_end_it():
    assert containing_interval(range(8), [0, 2, 4], [6, 2, 4]).tolist() == [0, 0, 1, 0, 2, 0, 0, NO_MATCH]
