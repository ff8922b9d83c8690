from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgstem.fields.statistics import TermCounts

TERMS = st.lists(st.integers(0, 30) | st.integers(0, 2**64 - 1) | st.just(2**64 - 1))


@given(TERMS, TERMS)
def test_counts_are_found_for_any_terms(seen, others):
    found = TermCounts.tally(np.array(seen, np.uint64)).of(np.array(seen + others, np.uint64))
    assert found.tolist() == [Counter(seen)[term] or 1 for term in seen + others]
