"""The time of a training step beside PyTorch's, at the papers' sizes, on the real images.

Only this script imports torch, so give it an environment of its own:

    python -m venv torch-env
    torch-env/bin/pip install . torch==2.13.0        # '.[cuda12]' or '.[cuda13]' for a GPU
    git clone https://github.com/facebookresearch/optimizers && git -C optimizers checkout d9f0037
    PYTHONPATH=optimizers torch-env/bin/python benchmarks/torch_steps.py [--device cuda] [CASE ...]

All sides start from the same weights, see the same batches, and use one thread and float32.
Shampoo is the real Distributed Shampoo, with factors in float64, as ours are, or in its default of
float32. Our span shortcut's one-off factorisation is not counted. The sides take turns, and the
ratio is the median over the turns: of processor times on the CPU, and of times on the clock on a
GPU. `difference` shows that they compute the same thing. Shampoo's roots magnify float32's rounding
to a few percent; in float64 the two agree to 2e-7. Exits with 1 if a target is missed.

On a GPU the target is against eager PyTorch, and `graph ms` is the same step as a CUDA graph.
That part has never run on a GPU. Our side has no graphs, which the targets of 0.5 will need.
"""

import argparse
import copy
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.nn import functional

from certiform.verify.errors import InputError
from certiform.verify.experiments.devices import CPU, device_named
from certiform.verify.experiments.layers import ConvPool
from certiform.verify.experiments.losses import Logistic
from certiform.verify.experiments.plan import make_plan
from certiform.verify.experiments.settings import Settings
from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.arrays import to_host
from certiform.verify.optimizers.shampoo import Shampoo

WARM_UP = 10
"""Steps before the timing: two of Shampoo's periods, and enough to capture a graph."""
EAGER_STEPS = 3
"""Before a capture, as PyTorch's recipe has it."""


def torch_optimizer(rule, parameters, factors, capturable):
    if isinstance(rule, Adam):
        return torch.optim.Adam(parameters, rule.step_size, capturable=capturable)
    if not isinstance(rule, Shampoo):
        return torch.optim.SGD(parameters, rule.step_size, getattr(rule, "momentum", 0))
    from distributed_shampoo import DistributedShampoo, SGDGraftingConfig

    return DistributedShampoo(
        parameters,
        lr=rule.step_size,
        betas=(rule.beta1, rule.beta2),
        epsilon=rule.eps,
        max_preconditioner_dim=rule.max_dim,
        precondition_frequency=rule.frequency,
        start_preconditioning_step=rule.frequency,
        grafting_config=SGDGraftingConfig(),
        preconditioner_dtype=factors,
    )


class Eager:
    """One of our trainings, which is still on the host, in PyTorch on `device`."""

    capturable = False

    def __init__(self, training, device, factors):
        put = partial(torch.tensor, device=device.name)
        self.network, self.chunk = training.network, device.chunk_size(training.network.chunk)
        self.inputs, self.labels = put(training.inputs), put(training.labels)
        self.weights = {
            name: put(array, requires_grad=name.split("_")[0] not in self.network.frozen)
            for name, array in training.parameters.items()
        }
        trained = [weight for weight in self.weights.values() if weight.requires_grad]
        self.optimizer = torch_optimizer(training.optimizer, trained, factors, self.capturable)
        self.batches = copy.copy(training.batches)
        if self.batches:
            self.batches.move(SimpleNamespace(put=put))

    def loss(self, values, labels):
        for layer in self.network.layers:
            weight, bias = self.weights[f"{layer.name}_w"], self.weights.get(f"{layer.name}_b")
            if isinstance(layer, ConvPool):
                values = functional.conv2d(values, weight, bias, padding=layer.padding)
                values = functional.max_pool2d(values.relu(), 2)
            else:
                values = functional.linear(values.flatten(1), weight, bias)
                values = values.relu() if layer.relu else values
        if isinstance(self.network.loss, Logistic):
            return functional.binary_cross_entropy_with_logits(values[:, 0], labels.float())
        return functional.cross_entropy(values, labels)

    def descend(self, batch):
        """A full batch goes through in the same chunks as ours."""
        inputs, labels = self.inputs[batch], self.labels[batch]
        self.optimizer.zero_grad()
        for part, answers in zip(inputs.split(self.chunk), labels.split(self.chunk), strict=True):
            loss = self.loss(part, answers)
            share = len(answers) / len(labels)
            (loss if share == 1 else share * loss).backward()
        self.optimizer.step()

    def batch(self, step):
        return self.batches[step] if self.batches else slice(None)

    def advance(self, step):
        self.descend(self.batch(step))


class Graphed(Eager):
    """The whole step as one CUDA graph, which reads its batch's indices from a fixed place."""

    capturable = True

    def advance(self, step):
        batch = self.batch(step)
        if step < EAGER_STEPS:
            torch.cuda.synchronize()
            with torch.cuda.stream(torch.cuda.Stream()):
                self.descend(batch)
            torch.cuda.synchronize()
            return
        if step == EAGER_STEPS:
            self.graph, self.indices = torch.cuda.CUDAGraph(), copy.deepcopy(batch)
            self.optimizer.zero_grad()
            with torch.cuda.graph(self.graph):
                self.descend(self.indices)
        if self.batches:
            if len(batch) < len(self.indices):  # An epoch's last batch has another shape.
                self.descend(batch)
                return
            self.indices.copy_(batch)
        self.graph.replay()


def start(experiment, optimizer, **overrides):
    plan = make_plan(experiment, "paper", overrides)
    return plan.experiment.start(plan.settings, optimizer, 0, plan.images)


def mlp(optimizer, device):
    """Our training, the one for PyTorch to copy, and the change of our first layer's weights."""
    ours = start("colored-mnist", optimizer)
    return ours, start("colored-mnist", optimizer, shortcuts=False), ours.learned


def cnn(experiment, optimizer, device, cpu_samples=None):
    """As `mlp`. The CPU can be given a part of a full batch that would take it minutes."""
    ours = start(experiment, optimizer)
    if cpu_samples and device == CPU:
        chosen = np.linspace(0, len(ours.labels) - 1, cpu_samples).astype(int)
        ours.inputs, ours.labels = ours.inputs[chosen], ours.labels[chosen]
    initial = ours.parameters["conv1_w"].copy()
    return ours, ours, lambda: to_host(ours.parameters["conv1_w"]) - initial


class Case(NamedTuple):
    build: Callable
    steps: int
    """In a turn."""
    turns: int
    targets: dict
    """The largest ratio, by device."""
    graph: bool = True
    warm_up: int = WARM_UP
    factors: torch.dtype = torch.float64


SHAMPOO = Case(partial(mlp, "shampoo"), 5, 7, {"cpu": 1 / 3, "cuda": 0.5}, graph=False)
FASHION = partial(cnn, "fashion-mnist")
BARCODED = partial(cnn, "barcoded-mnist", "gd", cpu_samples=1024)
CASES = {
    "mlp-sgd": Case(partial(mlp, "sgd"), 100, 15, {"cpu": 1.0, "cuda": 0.5}),
    "mlp-adam": Case(partial(mlp, "adam"), 100, 15, {"cpu": 1.0, "cuda": 0.5}),
    "mlp-shampoo": SHAMPOO,
    "mlp-shampoo-float32": SHAMPOO._replace(factors=torch.float32),
    "fashion-cnn-sgd": Case(partial(FASHION, "sgd-small"), 30, 15, {"cpu": 1.5, "cuda": 0.5}),
    "fashion-cnn-gd": Case(partial(FASHION, "gd-small"), 2, 9, {"cpu": 1.5, "cuda": 0.5}),
    "barcoded-cnn": Case(BARCODED, 1, 3, {"cpu": 1.5, "cuda": 1.15}, graph=False, warm_up=1),
}


def seconds_per_step(side, steps, device):
    """Waiting for the device covers PyTorch's work too: both use its primary context."""
    clock = time.process_time if device == CPU else time.perf_counter
    device.wait()
    begin = clock()
    for step in steps:
        side.advance(step)
    device.wait()
    return (clock() - begin) / len(steps)


def measure(name, device):
    case = CASES[name]
    ours, model, learned = case.build(device)
    kinds = (Eager, Graphed) if case.graph and device != CPU else (Eager,)
    theirs = [kind(model, device, case.factors) for kind in kinds]
    first = f"{model.network.layers[0].name}_w"
    initial = model.parameters[first].copy()
    ours.move(device)
    sides = [ours, *theirs]
    for side in sides:
        seconds_per_step(side, range(case.warm_up), device)
    changes = [side.weights[first].detach().cpu().numpy() - initial for side in theirs]
    difference = max(np.linalg.norm(learned() - each) / np.linalg.norm(each) for each in changes)

    times = []
    for turn in range(case.turns):
        begin = case.warm_up + turn * case.steps
        steps = range(begin, begin + case.steps)
        times.append([seconds_per_step(side, steps, device) for side in sides])
    ratio = statistics.median(mine / eager for mine, eager, *_ in times)
    medians = [f"{1000 * statistics.median(side):9.2f}" for side in zip(*times, strict=True)]
    target = case.targets[device.name]
    verdict = "met" if ratio <= target else "MISSED"
    row = f"{name:20} {' '.join(medians):29} {ratio:6.2f} {target:7.2f} {verdict:7}"
    print(f"{row} {difference:.0e}", flush=True)
    return ratio <= target


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"Any of {', '.join(CASES)}.")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--tf32", action="store_true", help="Allow TF32 on both sides.")
    options = parser.parse_args()
    names, device = options.cases or list(CASES), device_named(options.device)
    if unknown := set(names) - set(CASES):
        parser.error(f"unknown cases: {', '.join(sorted(unknown))}")
    torch.set_num_threads(1)
    threadpool_limits(1)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = options.tf32
    try:
        with device.session(Settings(tf32=options.tf32)) as precision:
            card = "the CPU" if device == CPU else torch.cuda.get_device_name()
            print(f"torch {torch.__version__}, numpy {np.__version__}, {precision} on {card}")
            print(f"{'case':20}   ours ms  torch ms  graph ms  ratio  target         difference")
            met = [measure(name, device) for name in names]
    except InputError as error:
        parser.error(str(error))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
