import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from docclust.parallel import thread_list, thread_map, using_jobs


@using_jobs(2)
def nested(count):
    return list(thread_map(lambda n: thread_list(abs, [-n, n]), thread_list(abs, range(count))))


def test_results_come_in_order():
    assert nested(50) == [[n, n] for n in range(50)]


@pytest.mark.parametrize("mapping", [thread_map, thread_list])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_no_work_outlives_a_failed_call(mapping, error):
    running = set()

    def work(n):
        if n == 3:
            raise error
        running.add(n)
        time.sleep(0.01)
        running.remove(n)

    with using_jobs(2), pytest.raises(error):
        list(mapping(work, range(16)))
    assert not running
    assert nested(2) == [[0, 0], [1, 1]]


def test_calls_from_several_threads_do_not_wait_for_each_other():
    everyone = threading.Barrier(6, timeout=30)

    @using_jobs(2)
    def call(_):
        return thread_list(lambda _: everyone.wait(), range(2))

    with ThreadPoolExecutor(3) as callers:
        assert sorted(place for places in callers.map(call, range(3)) for place in places) == list(range(6))


def test_threads_are_used_again():
    with using_jobs(2):
        assert (
            len({thread for _ in range(20) for thread in thread_map(lambda _: threading.current_thread(), "ab")}) <= 2
        )


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_gets_threads_of_its_own():
    nested(9)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(nested, [9]).get(30) == nested(9)
