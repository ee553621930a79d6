"""How a call is timed."""

import time

from benchmarks.workload import SelfTimed


def timed(call):
    """The seconds that a call takes, and its answer."""
    start = time.perf_counter()
    answer = call()
    if isinstance(answer, SelfTimed):
        return answer.seconds, answer.answer
    return time.perf_counter() - start, answer


def least_times(calls, seconds, fewest_rounds=2):
    """The least time of each call, taking turns for about that long after a first round."""
    rounds = [[timed(call)[0] for call in calls]]
    end = time.perf_counter() + seconds
    while len(rounds) < fewest_rounds or time.perf_counter() < end:
        rounds.append([timed(call)[0] for call in calls])
    return [min(times) for times in zip(*rounds)]
