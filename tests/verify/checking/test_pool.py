import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sympy import Rational

from certiform import Claim, InputError, prove
from certiform.theory.specgd.model import eta
from certiform.verify.checking.catalogue import find
from certiform.verify.checking.checker import Checker
from certiform.verify.checking.pool import side_by_side
from certiform.verify.checking.provers import Settings


class Idler:
    def __init__(self):
        self.closed = threading.Event()
        self.close = self.closed.set


def test_jobs_run_at_once_and_answer_in_order():
    second_is_done = threading.Event()

    def work(_, job):
        if job == "first":
            assert second_is_done.wait(60)
        second_is_done.set()
        return job

    jobs = ["first", "second", "third"]
    assert list(side_by_side([Idler(), Idler()], jobs, work)) == jobs


def test_an_answer_comes_before_the_rest_and_closing_ends_them():
    team, begun = [Idler()], threading.Event()

    def work(worker, job):
        return job == "quick" or begun.set() or worker.closed.wait(60)

    answers = side_by_side(team, ["quick", "endless"], work)
    assert next(answers) and begun.wait(60)
    answers.close()
    assert team[0].closed.is_set()


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(side_by_side([Idler(), Idler()], [1, 0, 2], lambda _, job: 1 / job))


def test_an_interruption_keeps_later_claims_that_are_done_and_invents_none():
    integers = dict.fromkeys("xyz", "integer")
    endless = Claim("x^7 + y^7 != z^7", "x > 0 and y > 0 and z > 0", variables=integers)
    easy = Claim("x^2 >= 0", id="easy")
    checker = Checker(Settings(1000, jobs=2))
    results = checker.results([first := replace(easy, id="first"), endless, easy])
    assert next(results).id == "first"
    for _ in range(6000):
        if checker.finished([easy]) or threading.Event().wait(0.01):
            break
    results.close()
    assert [each.id for each in checker.finished([first, endless, easy])] == ["first", "easy"]


@pytest.mark.parametrize("jobs", [0, -1, 65, 1.5])
def test_the_number_of_jobs_is_limited(jobs):
    with pytest.raises(InputError, match="from 1 to 64"):
        prove("x > 0", jobs=jobs)


def test_threads_can_prove_one_claim_at_once():
    with ThreadPoolExecutor(2) as threads:
        assert all(threads.map(prove, ["x^4 + 7 > x"] * 4))


def test_lemmas_with_one_id_are_all_used():
    lemmas = [Claim("exp(x) > 0"), Claim("exp(y) >= 1 + y")]
    assert prove("exp(z) > z", uses=lemmas, jobs=2)


def test_a_claim_of_the_catalogue_is_proved_with_those_that_it_cites():
    assert prove(find("specgd.balanced-loss")).uses == ("specgd.class-loss",)
    assert prove(find("specgd.prop2.printed")).verdict == "refuted"
    assert prove(find("direction.random.thm2")).verdict == "checked"


def test_an_altered_claim_of_the_catalogue_gets_a_verdict_of_its_own():
    toy = find("direction.toy.moderate-rate")
    assert prove(replace(toy, given=toy.given[:2])).verdict == "refuted"
    for extra in "eta > 0", eta > Rational(1, 1000), eta > 0.001:
        assert prove(toy, given=extra)
    assert prove(toy, given="eta < 0").verdict == "vacuous"
    assert prove(find("direction.random.thm2"), given="n < 0", timeout=1).verdict != "checked"
