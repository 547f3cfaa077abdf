"""Groups of linked things."""

from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import DisjointSet

from paraloom_core.grouping import connected_groups


@given(st.lists(st.lists(st.integers(0, 20), min_size=1, max_size=4), max_size=12))
def test_groups_and_their_order_are_scipy_s(links):
    expected = DisjointSet(thing for linked in links for thing in linked)
    for first, *others in links:
        for other in others:
            expected.merge(first, other)
    assert connected_groups(links) == expected.subsets()
