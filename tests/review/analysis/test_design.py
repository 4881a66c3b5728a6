"""Assignment is balanced and excerpts are well formed, whatever the study."""

from collections import Counter
from itertools import combinations
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review.analysis.assignment import assign
from review.analysis.excerpts import Position, draw_pairs, draw_replies, draw_segments
from review.analysis.sampling import draw_comparisons, draw_sessions

quick = settings(max_examples=150, derandomize=True, deadline=None)
SESSION = [False, True] * 20


@quick
@given(st.lists(st.sampled_from("abc"), max_size=40), st.integers(1, 7), st.data())
def test_every_item_is_filled_exactly_and_loads_are_even(conditions, raters, data):
    per_item = data.draw(st.integers(1, raters))
    carried = data.draw(st.lists(st.integers(0, 1), min_size=raters, max_size=raters))
    queues = assign(conditions, carried, per_item, Random(data.draw(st.integers())))
    assert all(len({duty.item for duty in queue}) == len(queue) for queue in queues)
    filled = Counter(duty.item for queue in queues for duty in queue)
    assert filled == dict.fromkeys(range(len(conditions)), per_item)
    swaps = Counter(duty.item for queue in queues for duty in queue if duty.swapped)
    assert all(abs(2 * swaps[item] - per_item) <= 1 for item in filled)
    for kind in ("a", "b", "c", "abc"):
        loads = [sum(conditions[duty.item] in kind for duty in queue) for queue in queues]
        assert max(loads) - min(loads) <= 1
    totals = [before + len(queue) for before, queue in zip(carried, queues, strict=True)]
    assert max(totals) - min(totals) <= 1


def test_the_seed_decides_and_raters_get_their_own_order():
    first, again, other = (assign("ab" * 10, [0] * 3, 3, Random(seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert len({tuple(duty.item for duty in queue) for queue in first}) == 3


def test_raters_do_not_settle_into_fixed_pairs():
    queues = [{duty.item for duty in queue} for queue in assign("a" * 40, [0] * 4, 2, Random(0))]
    assert all(a & b for a, b in combinations(queues, 2))


def test_more_raters_per_item_than_raters_is_refused():
    with pytest.raises(ValueError, match="cannot be chosen"):
        assign("a", [0, 0], 3, Random(0))


@quick
@given(st.lists(st.booleans(), max_size=60), st.integers(1, 30), st.sampled_from(Position))
def test_pairs_are_in_order_never_overlap_and_hold_the_client(client, length, position):
    pairs = draw_pairs(client, length, position, Random(0))
    turns = [turn for pair in pairs for excerpt in pair for turn in excerpt]
    assert len(turns) == len(set(turns))
    half = len(client) // 2
    assert bool(pairs) == (any(client[:half]) and any(client[half:]))
    for earlier, later in pairs:
        assert 0 <= earlier.start < earlier.stop <= later.start < later.stop <= len(client)
        assert len(earlier) == len(later) <= length
        assert all(any(client[turn] for turn in excerpt) for excerpt in (earlier, later))


@pytest.mark.parametrize(
    ("position", "start"), [(Position.START, 0), (Position.MIDDLE, 16), (Position.END, 32)]
)
def test_a_segment_lies_where_it_was_asked_for(position, start):
    assert draw_segments(SESSION, 8, position, Random(0))[0] == range(start, start + 8)


def test_random_segments_open_with_the_counselor_and_follow_the_seed():
    draws = [draw_segments(SESSION, 6, Position.ANYWHERE, Random(seed)) for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    assert not any(SESSION[segment.start] for segment in draws[0])


def test_a_short_session_is_one_segment_and_ends_are_furthest_apart():
    assert draw_segments(SESSION, 99, Position.ANYWHERE, Random(0)) == [range(40)]
    assert draw_pairs(SESSION, 4, Position.ENDS, Random(0))[0] == (range(4), range(36, 40))


def candidates(conditions, clients):
    return [SimpleNamespace(condition=a, client=b) for a in conditions for b in clients]


def test_a_sample_takes_the_conditions_in_turn():
    drawn = draw_sessions(candidates("a", "0123456789") + candidates("b", "01"), Random(0))
    assert Counter(candidate.condition for candidate in drawn[:4]) == {"a": 2, "b": 2}


def test_a_few_comparisons_cover_every_client_and_pair_of_conditions():
    pairs = draw_comparisons(candidates("cab", "xyz"))
    assert len(pairs) == 9
    assert {a.condition + b.condition for a, b in pairs[:3]} == {"ab", "ac", "bc"}
    assert {a.client + b.client for a, b in pairs[:3]} == {"xx", "yy", "zz"}


def test_comparisons_do_without_a_shared_client_or_a_second_condition():
    assert len(draw_comparisons(candidates("a", "xy") + candidates("b", "zw"))) == 2
    assert len(draw_comparisons(candidates("a", "vwxyz"))) == 2


@pytest.mark.parametrize(
    ("position", "first"),
    [(Position.START, range(3)), (Position.MIDDLE, range(17, 21)), (Position.END, range(35, 39))],
)
def test_a_reply_is_drawn_from_the_part_of_the_session_that_was_asked_for(position, first):
    assert draw_replies(SESSION, 4, position, Random(0))[0] == first
