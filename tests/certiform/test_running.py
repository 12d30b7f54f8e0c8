"""Pauses, signals, time limits and broken output, on processes that these tests start."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import certiform

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")

# True, by the theorem of Fermat and Wiles, so that any limit runs out.
HARD = "x^7 + y^7 != z^7"
GIVEN = ["x > 0", "y > 0", "z > 0"]
INTEGERS = dict.fromkeys("xyz", "integer")
CLAIMS = f"""
[[claim]]
id = "easy"
variables = {{ x = "real" }}
claim = "x^2 >= 0"

[[claim]]
id = "hard"
variables = {{ x = "integer", y = "integer", z = "integer" }}
given = {json.dumps(GIVEN)}
claim = "{HARD}"
"""
IN_Z3 = """
import sys, z3
from certiform.verify.kernel import clock
from certiform.verify.kernel import solver

class Pigeons:
    def text(self, reading):
        problem, birds = z3.Solver(), z3.Ints([f"bird{n}" for n in range(30)])
        problem.add(z3.Distinct(birds), *(z3.And(0 <= x, x < 29) for x in birds))
        print("ready", flush=True)
        return problem.sexpr()

start = clock.now()
try:
    print(solver.attempt(Pigeons(), "full", float(sys.argv[1]))[0], clock.now() - start)
except KeyboardInterrupt:
    print("interrupted")
"""
ASKING = """
import sys
from certiform.verify.kernel import clock
from certiform.verify.checking.workers import Worker

sys.path.append(sys.argv[1])
worker = Worker("busy")
worker.wait()
clock.BACKSTOP_SECONDS, clock.BACKSTOP_FACTOR = 2, 0
print(worker.ask(sys.argv[2], float(sys.argv[3])))
"""
BUSY = """
import pathlib, time

def handle(request):
    pathlib.Path(__file__).with_name("begun").touch()
    if request == "native":
        sum(range(10**15))  # No other thread runs meanwhile.
    while not pathlib.Path(__file__).with_name("go").exists():
        time.sleep(0.01)
    return "answered"
"""


@pytest.fixture
def start():
    """Start Python as a shell would: in a group of its own, with Ctrl-C enabled."""
    started = []

    def run(*arguments, stdout=subprocess.PIPE):
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        command = [sys.executable, *map(str, arguments)]
        started.append(
            psutil.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True, process_group=0)
        )
        signal.signal(signal.SIGINT, before)
        return started[-1]

    yield run
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def claims(tmp_path):
    (tmp_path / "busy.py").write_text(BUSY)
    (tmp_path / "a.claims.toml").write_text(CLAIMS)
    return tmp_path / "a.claims.toml"


def until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("It never happened.")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def pause(process, seconds):
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(seconds)
    os.killpg(process.pid, signal.SIGCONT)


def test_a_pause_trips_neither_the_limit_nor_the_backstop(start, claims):
    process = start("-c", ASKING, claims.parent, "waiting", 1)
    until(claims.with_name("begun").exists)
    pause(process, 2.2)
    claims.with_name("go").touch()
    assert process.communicate(timeout=60) == ("answered\n", "")


def test_z3_gets_all_its_cpu_time_across_a_pause(start):
    process = start("-c", IN_Z3, 0.5)
    process.stdout.readline()
    time.sleep(0.1)
    pause(process, 0.7)
    answer, used = process.communicate(timeout=60)[0].split()
    assert answer == "unknown" and float(used) >= 0.5


def test_ctrl_c_gets_out_of_z3(start):
    process = start("-c", IN_Z3, 1000)
    process.stdout.readline()
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60) == ("interrupted\n", "")


@pytest.mark.parametrize("sign", [signal.SIGTERM, signal.SIGKILL])
def test_a_worker_in_native_code_ends_with_its_parent(start, claims, sign):
    process = start("-c", ASKING, claims.parent, "native", 1000)
    until(claims.with_name("begun").exists)
    (worker,) = process.children()
    process.send_signal(sign)
    assert until(lambda: has_ended(worker))


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_of_mutate_end_with_it(start, sign):
    module = "certiform.verify.mutation.running"
    program = f"from {module} import run; list(run([('specgd.prop2', '')], 2))"
    process = start("-c", program)
    workers = until(process.children)
    process.send_signal(sign)
    assert until(lambda: all(map(has_ended, workers)))


def test_ctrl_c_while_the_worker_starts_is_quiet(start, claims):
    process = start("-m", "certiform", "check", claims, "--timeout", 1000)
    workers = until(process.children)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1] in ("", "Interrupted.\n")
    assert process.returncode == 130 and until(lambda: all(map(has_ended, workers)))


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_ctrl_c_keeps_the_verdicts_so_far(cli, claims, monkeypatch, options):
    from certiform.verify.checking.checker import Checker

    def interrupted(self, claims, real=Checker.results):
        yield from real(self, claims[:1])
        raise KeyboardInterrupt

    monkeypatch.setattr(Checker, "results", interrupted)
    result = cli("check", claims, *options)
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")
    if options:
        printed = json.loads(result.stdout)
        assert printed["interrupted"] and [each["id"] for each in printed["claims"]] == ["easy"]
    else:
        assert result.stdout.split()[:2] == ["proved", "easy"] and "expected" not in result.stdout


def test_a_claim_that_runs_out_of_time_says_how_to_raise_the_limit(cli, claims):
    easy, hard = json.loads(cli("check", claims, "--timeout", 0.5, "--json").stdout)["claims"]
    assert (easy["timed_out"], hard["timed_out"], hard["verdict"]) == (False, True, "undecided")
    assert "0.5 s with --timeout" in hard["detail"]
    outcome = certiform.prove(HARD, GIVEN, variables=INTEGERS, timeout=0.3)
    assert outcome.timed_out and "timeout=" in outcome.detail


def test_a_time_out_is_never_recorded_in_the_ledger(cli, claims):
    claims.write_text(CLAIMS.replace(HARD, "x + y > 0"))
    assert cli("ledger", claims, "--update").returncode == 0
    ledger = claims.with_suffix(".ledger.json")
    before = ledger.read_bytes()
    claims.write_text(CLAIMS)
    result = cli("ledger", claims, "--update", "--timeout", 0.5)
    assert result.returncode == 1 and ledger.read_bytes() == before
    assert "hard ran out of time" in result.stderr and "--timeout" in result.stderr
    claims.write_text(CLAIMS + 'expect = "undecided"')
    assert cli("ledger", claims, "--update", "--timeout", 0.5).returncode == 0
    assert ledger.read_bytes() != before


PRINTING = [
    ["--help"],
    [
        "simulate",
        "--priors",
        "0.9,0.1",
        "--noise-var",
        "0.1",
        "--step-size",
        "0.01",
        "--steps",
        "9",
        "--json",
    ],
]


@pytest.mark.parametrize("arguments", PRINTING)
def test_output_on_a_full_disk_gets_one_line(start, arguments):
    with open("/dev/full", "w") as full:
        process = start("-m", "certiform", *arguments, stdout=full)
    (line,) = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 2 and "standard output" in line


@pytest.mark.parametrize("arguments", PRINTING)
def test_a_closed_pipe_ends_it_quietly(start, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    process = start("-m", "certiform", *arguments, stdout=writing)
    os.close(writing)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 141)
