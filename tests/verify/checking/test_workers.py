import os
import queue

import pytest

from certiform.verify.checking.workers import TimeLimitError, Worker, WorkerError
from certiform.verify.kernel import clock

SERVICE = """
import os, time
time.sleep({loading})

def handle(request):
    if request == "hang":
        while True: pass
    if request == "sleep":
        time.sleep(1000)
    if request == "nap":
        time.sleep(0.6)
    return [request, os.getpid()]
"""


@pytest.fixture
def worker(tmp_path, monkeypatch):
    (tmp_path / "quick_service.py").write_text(SERVICE.format(loading=0))
    (tmp_path / "slow_service.py").write_text(SERVICE.format(loading=0.7))
    monkeypatch.syspath_prepend(tmp_path)
    workers = []
    yield lambda module: workers.append(Worker(module)) or workers[-1]
    for each in workers:
        each.stop()


def test_the_process_is_kept_until_it_hangs_and_then_is_gone(worker):
    quick = worker("quick_service")
    _, first = quick.ask(1, 30)
    assert quick.ask("é\n", 30) == ["é\n", first]
    with pytest.raises(WorkerError, match="time limit"):
        quick.ask("hang", 0.05)
    with pytest.raises(OSError):
        os.kill(first, 0)
    assert quick.ask(2, 30)[0] == 2


def test_waiting_is_not_charged_but_a_hang_meets_the_backstop(worker, monkeypatch):
    quick = worker("quick_service")
    assert quick.ask("nap", 0.2)[0] == "nap"
    monkeypatch.setattr(clock, "BACKSTOP_SECONDS", 0)
    with pytest.raises(TimeLimitError, match="hung"):
        quick.ask("sleep", 0.02)


def test_a_closed_worker_does_not_start_again(worker):
    quick = worker("quick_service")
    quick.close()
    with pytest.raises(WorkerError, match="stopped"):
        quick.ask(1, 30)


def test_loading_takes_none_of_a_requests_time(worker):
    assert worker("slow_service").ask(1, 0.6)[0] == 1


def test_an_interrupted_request_leaves_no_answer_for_the_next(worker):
    class Interrupted(queue.SimpleQueue):
        def get(self, timeout):
            raise KeyboardInterrupt

    quick = worker("quick_service")
    quick.wait()
    quick._replies = Interrupted()
    with pytest.raises(KeyboardInterrupt):
        quick.ask("old", 30)
    assert quick.ask("new", 30)[0] == "new"
