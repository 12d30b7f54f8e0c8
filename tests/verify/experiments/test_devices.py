"""`--device cuda`. Tests that take `gpu` run on the stand-in, and on CuPy if there is a GPU."""

import gc
import json
import runpy
import shutil
import sys
from dataclasses import replace
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from certiform.verify.errors import InputError
from certiform.verify.experiments import plan
from certiform.verify.experiments.catalogue import EXPERIMENTS
from certiform.verify.experiments.checkpoints import Checkpoints
from certiform.verify.experiments.devices import CONTEXT_BYTES, CPU, GPU
from certiform.verify.experiments.estimate import estimate
from certiform.verify.experiments.images import generate
from certiform.verify.experiments.parallel import local_workers
from certiform.verify.experiments.plan import make_plan
from certiform.verify.experiments.results import read_results
from certiform.verify.experiments.runner import run_plan
from certiform.verify.optimizers.base import DivergedError

STAND_IN = Path(__file__).with_name("stand_in") / "cupy.py"
FORMAT_1 = Path(__file__).with_name("format1")
IMAGES = generate()
TINY = {"steps": 12, "classes": 3, "dim": 4, "samples": 9, "test_per_class": 2, "measurements": 4}
SHORT = {
    "linear": TINY,
    "colored-mnist": {"samples": 200, "epochs": 3},
    "barcoded-mnist": {"steps": 6},
    "regression": {"dim": 50, "small_steps": 30, "decay_after": 10, "moderate_steps": 30},
    "fashion-mnist": {"small_steps": 8, "decay_after": 4, "moderate_steps": 8, "chunk": 25},
}
EVERY_RUN = [(name, each) for name in EXPERIMENTS for each in EXPERIMENTS[name].all_optimizers]
COMMAND = ("experiment", "linear", "--preset", "smoke", "--set", "steps=12", "--optimizers", "ngd")


@pytest.fixture(autouse=True)
def generated_images_and_no_drawing(monkeypatch):
    monkeypatch.setattr(plan, "find_images", lambda *_, **__: IMAGES)
    monkeypatch.setattr("certiform.figures.experiments.results.draw", lambda results: None)
    monkeypatch.setattr("certiform.figures.ownership.save", lambda *_, **__: [])


@pytest.fixture
def stand_in(monkeypatch):
    spec = spec_from_file_location("cupy", STAND_IN)
    spec.loader.exec_module(module := module_from_spec(spec))
    monkeypatch.setitem(sys.modules, "cupy", module)
    return module


@pytest.fixture(params=["stand-in", "cupy"])
def gpu(request):
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")
    elif not pytest.importorskip("cupy").cuda.is_available():
        pytest.skip("needs a GPU")
    return GPU()


def short(name, optimizer, device, **changes):
    changes = SHORT[name] | {"dtype": "float64", "measurements": 2} | changes
    return make_plan(name, "smoke", changes, optimizers=[optimizer], device=device)


def start(request):
    training = request.experiment.start(request.settings, *request.optimizers, 0, IMAGES)
    training.move(request.device)
    return training


def assert_same_curves(found, expected):
    assert (found.status, found.steps) == (expected.status, expected.steps)
    assert found.metrics.keys() == expected.metrics.keys()
    for name, values in expected.metrics.items():
        assert found.metrics[name] == pytest.approx(values, rel=1e-6, abs=1e-9), name


def after_a_checkpoint(patch, step, action):
    save = Checkpoints.save

    def save_once(self, name, results, arrays):
        if results.runs[0].steps == step:
            save(self, name, results, arrays)
            action()

    patch.setattr(Checkpoints, "save", save_once)
    patch.setattr("certiform.verify.experiments.job.SAVE_SPACING", 0)


def ctrl_c():
    raise KeyboardInterrupt


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "misuse",
    [
        lambda x: x + np.ones(2),
        lambda x: np.ones((2, 2)) @ x,
        lambda x: x[np.array([0])],
        lambda x: x.__setitem__(..., np.ones(2)),
        lambda x: np.concatenate([x, np.ones(2)]),
        lambda x: np.asarray(x.sum()),
        lambda x: np.divide(x, x, out=x, where=x > 0),
        lambda x: np.lib.stride_tricks.sliding_window_view(x, 1),
    ],
)
def test_the_stand_in_refuses_host_arrays_and_what_it_does_not_list(stand_in, misuse):
    with pytest.raises(TypeError):
        misuse(stand_in.asarray(np.ones(2)))


def test_cupy_has_all_that_the_stand_in_offers():
    cupy, special = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.special")
    offered = runpy.run_path(str(STAND_IN))

    def names(prefix, value):
        if not isinstance(value, SimpleNamespace):
            return [prefix]
        return [name for key, x in vars(value).items() for name in names(f"{prefix}.{key}", x)]

    wanted = [*offered["UFUNCS"], *offered["FUNCTIONS"], "arange", "empty", "zeros", "asnumpy"]
    wanted += [f"ndarray.{name}" for name in (*offered["METHODS"], *offered["ATTRIBUTES"])]
    wanted += [name for top in ("cuda", "lib", "_core") for name in names(top, offered[top])]
    wanted += names("cuda.Device", offered["_device"]())
    wanted += names("cuda.MemoryPool", offered["get_default_memory_pool"]())
    attrgetter(*wanted)(cupy)  # Raises, with the name that is missing.
    assert all(hasattr(special, name) for name in offered["SPECIAL_UFUNCS"])


@pytest.mark.parametrize(
    ("name", "optimizer", "changes"),
    [
        *((name, optimizer, {}) for name, optimizer in EVERY_RUN),
        ("colored-mnist", "adam", {"adam_eps": 0, "shortcuts": False}),
        ("colored-mnist", "muon", {"muon_newton_schulz": 0, "muon_nesterov": True}),
        ("colored-mnist", "shampoo", {"shampoo_beta2": 0.9, "shampoo_grafting": "none"}),
        ("colored-mnist", "shampoo", {"shampoo_eps": 0, "shampoo_max_dim": 8}),
    ],
)
def test_a_gpu_gives_numpys_curves_in_float64(gpu, tmp_path, name, optimizer, changes):
    (expected,), (found,) = (
        run_plan(short(name, optimizer, device, **changes), tmp_path / device.name).runs
        for device in (CPU, gpu)
    )
    assert_same_curves(found, expected)
    assert (expected.status, expected.device, found.device) == ("finished", "cpu", "cuda")
    assert found.precision == "float64"


@pytest.mark.parametrize(("name", "optimizer"), EVERY_RUN)
def test_a_step_stays_in_float32_and_waits_for_the_gpu_once(stand_in, name, optimizer):
    training = start(short(name, optimizer, GPU(), dtype="float32"))
    training.advance(0)
    before = SimpleNamespace(**vars(stand_in.usage))
    training.advance(1)
    # A factorisation waits anyway. An SVD is also truncated, and here Shampoo has nine factors.
    waits = {("linear", "specgd"): 3, ("barcoded-mnist", "shampoo"): 9}.get((name, optimizer), 1)
    assert stand_in.usage.waits - before.waits == waits
    assert stand_in.usage.uploads == before.uploads
    assert {array.dtype.name for array in training.gradient(2).values()} == {"float32"}


@pytest.mark.parametrize(
    ("name", "optimizer", "setting"),
    [
        ("linear", "signgd", "signgd_step_size"),
        ("linear", "specgd", "specgd_step_size"),
        ("colored-mnist", "shampoo", "shampoo_step_size"),
        ("regression", "gd-small", "small_step_size"),
    ],
)
def test_a_run_diverges_at_the_same_step_on_both_devices(gpu, tmp_path, name, optimizer, setting):
    changes = {setting: 1e308, "dtype": "float32"}
    (expected,), (found,) = (
        run_plan(short(name, optimizer, device, **changes), tmp_path / device.name).runs
        for device in (CPU, gpu)
    )
    assert (found.status, found.steps) == ("diverged", expected.steps)


@pytest.mark.parametrize("optimizer", EXPERIMENTS["colored-mnist"].all_optimizers)
def test_a_nan_in_any_parameter_is_found_in_its_own_step(gpu, optimizer):
    changes = {"muon_newton_schulz": 0, "shampoo_frequency": 1}
    training = start(short("colored-mnist", optimizer, gpu, **changes))
    for name in training.gradient(0):
        gradient = {key: 0 * array + 1 for key, array in training.gradient(0).items()}
        gradient[name][0] = np.nan
        with pytest.raises(DivergedError), np.errstate(all="ignore"):
            start(short("colored-mnist", optimizer, gpu, **changes)).descend(gradient)


@pytest.mark.parametrize("to_gpu", [True, False])
@pytest.mark.parametrize(
    ("name", "optimizer"),
    [("colored-mnist", "shampoo"), ("barcoded-mnist", "adam"), ("regression", "sgd-moderate")],
)
def test_a_checkpoint_resumes_on_the_other_device(
    gpu, monkeypatch, tmp_path, name, optimizer, to_gpu
):
    first, second = (CPU, gpu) if to_gpu else (gpu, CPU)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        after_a_checkpoint(patch, 5, ctrl_c)
        run_plan(short(name, optimizer, first), tmp_path, checkpoint_seconds=0)
    (resumed,) = run_plan(short(name, optimizer, second), tmp_path).runs
    assert resumed.device == f"{first.name}+{second.name}"
    assert_same_curves(resumed, *run_plan(short(name, optimizer, CPU), tmp_path / "whole").runs)


def test_a_folder_from_before_the_devices_is_finished_on_a_gpu(gpu, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    run_plan(make_plan("linear", "smoke", TINY, device=gpu), tmp_path)
    runs = json.loads((tmp_path / "linear.json").read_text())["runs"]
    old = json.loads((FORMAT_1 / "linear.json").read_text())["runs"]
    (new,) = [run for run in runs if run not in old]
    assert (len(runs), new["device"], new["precision"]) == (3, "cpu+cuda", "float64")


@pytest.mark.parametrize(
    ("changes", "capability", "precision"),
    [
        ({"dtype": "float32"}, "90", "float32"),
        ({"dtype": "float32", "tf32": True}, "120", "tf32"),
        ({"dtype": "float32", "tf32": True}, "75", "float32"),
        ({"dtype": "float64", "tf32": True}, "90", "float64"),
    ],
)
def test_a_run_records_the_precision_that_it_had(
    stand_in, tmp_path, changes, capability, precision
):
    stand_in.card.capability = capability
    run_plan(short("linear", "ngd", GPU(), **changes), tmp_path)
    (run,) = read_results(tmp_path / "linear.json").runs
    assert run.precision == precision
    assert stand_in.card.compute_type == ("tf32" if precision == "tf32" else "default")


def test_tf32_rounds_products_only_while_it_is_on():
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("needs a GPU")
    matrix = cupy.full((256, 256), 1 + 2**-12, np.float32)  # TF32 has ten bits after the point.
    for tf32 in (False, True, False):
        with GPU().session(EXPERIMENTS["colored-mnist"].settings("smoke", {"tf32": tf32})) as kind:
            assert (float((matrix @ matrix)[0, 0]) == 256) == (kind == "tf32")


def test_a_run_with_tf32_goes_on_without_a_gpu_and_says_so(stand_in, cli, monkeypatch, tmp_path):
    command = (*COMMAND, "--out", tmp_path, "--set", "dtype=float32", "--set", "tf32=true")
    with monkeypatch.context() as patch:
        after_a_checkpoint(patch, 5, ctrl_c)
        assert cli(*command, "--device", "cuda", "--checkpoint-every", 0).returncode == 130
    monkeypatch.setitem(sys.modules, "cupy", None)
    done = cli(*command)
    assert "tf32 has an effect only" in done.stderr
    assert "1 on cuda+cpu in tf32+float32" in done.stdout


@pytest.mark.parametrize(
    ("options", "chunk"),
    [
        ((), 100),
        (("--gpu-chunk", 7), 100),
        (("--device", "cuda"), 2048),
        (("--device", "CUDA", "--set", "chunk=9"), 9),
        (("--device", "cuda", "--set", "chunk=9", "--gpu-chunk", 7), 7),
    ],
)
def test_the_chunk_suits_the_device(stand_in, cli, monkeypatch, tmp_path, options, chunk):
    seen = []
    training = EXPERIMENTS["fashion-mnist"].start
    monkeypatch.setattr(
        training, "measure", lambda run, _: seen.append(run.network.chunk) or ctrl_c()
    )
    command = ("experiment", "fashion-mnist", "--preset", "smoke", "--optimizers", "gd-small")
    cli(*command, "--out", tmp_path, *options)
    assert seen == [chunk]


@pytest.mark.parametrize("options", [(), ("--overwrite",), ("--dry-run",)])
@pytest.mark.parametrize(
    ("card", "message"),
    [
        (None, "needs CuPy"),
        ({"count": 0}, "no usable NVIDIA GPU (cudaErrorNoDevice"),
        ({"fault": ImportError("\n====\nNo libcublas.so\nmore")}, "(No libcublas.so). For CUDA's"),
        ({"fault": RuntimeError("CUBLAS_STATUS_ALLOC_FAILED")}, "too little free memory"),
        ({"capacity": 0}, "too little free memory"),
        ({"capacity": 300}, "--gpu-chunk below 2048"),  # Enough for the trial, not for the data.
    ],
)
def test_a_gpu_that_cannot_be_used_gets_one_message_and_costs_nothing(
    stand_in, cli, monkeypatch, tmp_path, options, card, message
):
    if card is None:
        monkeypatch.setitem(sys.modules, "cupy", None)
    vars(stand_in.card).update(card or {})
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    before, changes = contents(tmp_path), [f"--set={key}={x}" for key, x in TINY.items()]
    done = cli(*COMMAND[:4], *changes, "--device", "cuda", "--out", tmp_path, *options)
    assert (done.returncode, done.stdout, done.stderr.count("Error:")) == (2, "", 1)
    assert message in done.stderr and "--device cpu" in done.stderr
    assert contents(tmp_path) == before


def test_a_full_gpu_keeps_the_checkpoint_and_a_smaller_chunk_goes_on(
    stand_in, monkeypatch, tmp_path
):
    request = short("barcoded-mnist", "gd", GPU())
    (whole,) = run_plan(request, tmp_path / "whole").runs
    less = stand_in.usage.peak // 2
    with monkeypatch.context() as patch, pytest.raises(InputError, match="too little free memory"):
        after_a_checkpoint(patch, 2, lambda: setattr(stand_in.card, "capacity", less))
        run_plan(request, tmp_path, checkpoint_seconds=0, overwrite=True)
    gc.collect()  # The error holds the failed run's arrays, which a new command would not.
    notes = []
    (resumed,) = run_plan(replace(request, device=GPU(16)), tmp_path, note=notes.append).runs
    assert notes[0].startswith("Resuming gd-0")
    assert_same_curves(resumed, whole)


def test_a_gpu_that_fails_gets_a_message_but_a_bug_is_not_hidden(stand_in, monkeypatch, tmp_path):
    request = short("linear", "ngd", GPU())
    lost = stand_in.CUDARuntimeError("cudaErrorLaunchFailure")
    for fault, raised in (lost, InputError), (KeyError("cudaErrorLaunchFailure"), KeyError):
        stand_in.card.fault = None
        with monkeypatch.context() as patch, pytest.raises(raised, match="cudaErrorLaunchFailure"):
            after_a_checkpoint(patch, 5, lambda x=fault: setattr(stand_in.card, "fault", x))
            run_plan(request, tmp_path / raised.__name__, checkpoint_seconds=0)
        assert (tmp_path / raised.__name__ / "linear.checkpoints" / "ngd-0.npz").exists()


def test_workers_take_turns_on_a_gpu_and_each_needs_memory(stand_in, monkeypatch):
    assert [local_workers(jobs, 1, GPU()) for jobs in (None, 3)] == [1, 3]
    changes = TINY | {"test_per_class": 5000, "dim": 100}
    request = make_plan("linear", "smoke", changes, seeds=2, device=GPU())
    monkeypatch.setattr(request.experiment.start, "time_step", lambda *_: 200.0)
    alone, shared = estimate(request, workers=1), estimate(request, workers=2)
    assert alone.seconds == pytest.approx(6 * 12 * 200, rel=0.01)
    assert shared.seconds == pytest.approx(alone.seconds, rel=0.01)
    test_inputs = 3 * 5000 * 100 * 8
    assert test_inputs < alone.gpu_bytes - CONTEXT_BYTES < 1.2 * test_inputs
    assert shared.gpu_bytes == pytest.approx(2 * alone.gpu_bytes, rel=0.001)


def test_a_dry_run_says_when_the_jobs_do_not_fit_on_the_gpu(stand_in, cli, monkeypatch):
    monkeypatch.setattr("certiform.verify.experiments.estimate.SAMPLE_SECONDS", 1e-6)
    stand_in.card.capacity = 7 * 10**8
    command = (*COMMAND, "--seeds", 2, "--device", "cuda", "--dry-run")
    assert cli(*command).stdout.endswith("0.5 GB of the GPU's 0.7 GB.\n")
    assert "1.0 GB of the GPU's 0.7 GB. Use fewer --jobs" in cli(*command, "--jobs", 2).stdout
    assert json.loads(cli(*command, "--json").stdout)["estimate"]["device"] == "cuda"
