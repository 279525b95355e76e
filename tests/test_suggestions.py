"""A message never offers the word that was given."""

from hypothesis import given
from hypothesis import strategies as st

from scenegraph_search.errors import suggest

WORDS = st.text("abAB ", min_size=1, max_size=5)


@given(WORDS, st.lists(WORDS))
def test_a_known_word_gets_no_suggestion(word, others):
    assert suggest(word, iter([*others, word])) == ""


def test_a_slip_or_another_case_gets_one():
    assert suggest("gready", ["greedy"]) == suggest("Greedy", ["greedy"]) == " Did you mean 'greedy'?"
