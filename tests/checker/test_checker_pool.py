"""A job that hangs, dies or raises costs only itself."""

import multiprocessing
import os
import sys
import time
from functools import partial

import pytest

from derive.checker.pool import Pool, drive


def outcomes(pool, jobs, timeout=60.0):
    found = {}

    async def run(number, job):
        found[number] = await pool.submit(job, timeout)

    drive((run(*pair) for pair in enumerate(jobs)), lambda: None)
    return [found[number] for number in range(len(jobs))]


def test_a_job_past_its_time_is_killed():
    with Pool(1) as pool:
        (late,) = outcomes(pool, [partial(time.sleep, 600)], timeout=0.1)
        (next_one,) = outcomes(pool, [partial(pow, 2, 3)])
    assert (late.value, late.failure) == (None, "the time limit was reached")
    assert next_one.value == 8
    assert not multiprocessing.active_children()


def test_a_dead_worker_costs_one_job():
    with Pool(1) as pool:
        found = outcomes(pool, [partial(pow, 2, 2), partial(os._exit, 9), partial(pow, 2, 3)])
    assert [outcome.value for outcome in found] == [4, None, 8]
    assert "died" in found[1].failure


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_limited():
    with Pool(1) as pool:
        (outcome,) = outcomes(pool, [partial(bytes, 8 << 30)])
    assert outcome.failure == "the memory limit was reached"


@pytest.mark.parametrize("workers", [0, 1])
def test_an_exception_is_reported(workers):
    with Pool(workers) as pool:
        (outcome,) = outcomes(pool, [partial(divmod, 1, 0)])
    assert "ZeroDivisionError" in outcome.failure


def test_a_job_is_remembered_for_one_further_check():
    job = partial(os.urandom, 16)
    with Pool(1) as pool:
        (first,) = outcomes(pool, [job])
        pool.begin_check()
        assert outcomes(pool, [job])[0].value == first.value
        pool.begin_check()
        pool.begin_check()
        assert outcomes(pool, [job])[0].value != first.value
