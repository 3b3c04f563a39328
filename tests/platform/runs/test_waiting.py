import itertools

from apps.runs.jobs.backoff import MAX_PAUSE, pauses


def test_a_move_in_the_first_second_is_seen_within_20_ms_and_a_long_wait_costs_little():
    waits = list(itertools.islice(pauses(), 100))
    began = itertools.accumulate(waits, initial=0)
    assert max(wait for wait, at in zip(waits, began, strict=False) if at < 1) == 0.02
    assert waits[-1] == MAX_PAUSE
