"""The time of a training step beside PyTorch's, at the papers' sizes, on the real images.

Only this script imports torch, so give it an environment of its own:

    python -m venv torch-env
    torch-env/bin/pip install torch==2.13.0 numpy scipy pooch threadpoolctl
    PYTHONPATH=. torch-env/bin/python benchmarks/torch_steps.py [CASE ...]

Both sides start from the same weights, see the same batches, and use one thread and float32
(float64 for Shampoo's factors). They take turns, and the ratio is the median over the turns of
their processor times. The last column shows that they compute the same thing. Exits with 1 if a
target is missed.

PyTorch's Shampoo is written plainly here. The span shortcut's one-off factorisation is not counted.
"""

import argparse
import statistics
import sys
import time
from functools import partial

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.nn import functional

from certiform.verify.experiments.layers import ConvPool
from certiform.verify.experiments.plan import make_plan


class PlainShampoo:
    """Shampoo with SGD grafting, for parameters that are one block each, with no shortcut."""

    def __init__(self, parameters, rule):
        self.parameters, self.rule, self.steps = parameters, rule, 0
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.factors = [
            [torch.zeros(length, length, dtype=torch.float64) for length in parameter.shape]
            for parameter in parameters
        ]
        self.roots = [None] * len(parameters)

    def root(self, factor, power):
        values, vectors = torch.linalg.eigh(factor)
        values = values - values.min().clamp(max=0) + self.rule.eps
        return ((vectors * values**-power) @ vectors.T).float()

    @torch.no_grad()
    def step(self):
        self.steps += 1
        rule = self.rule
        for number, parameter in enumerate(self.parameters):
            rows = parameter.grad.double().reshape(len(parameter), -1)
            for factor, side in zip(self.factors[number], (rows, rows.T), strict=False):
                factor.addmm_(side, side.T)
            if self.steps % rule.frequency == 0:
                power = 1 / (2 * parameter.ndim)
                self.roots[number] = [self.root(factor, power) for factor in self.factors[number]]
            self.means[number].lerp_(parameter.grad, 1 - rule.beta1)
            step = mean = self.means[number] / (1 - rule.beta1**self.steps)
            if roots := self.roots[number]:
                step = roots[0] @ mean @ roots[1] if len(roots) == 2 else roots[0] @ mean
                step = step * (mean.norm() / (step.norm() + 1e-16))
            parameter.sub_(step, alpha=rule.step_size)


def start(experiment, optimizer, **overrides):
    plan = make_plan(experiment, "paper", overrides)
    return plan.experiment.start(plan.settings, optimizer, 0, plan.images)


def tensors(training):
    return {
        name: torch.tensor(array, requires_grad=name.split("_")[0] not in training.network.frozen)
        for name, array in training.parameters.items()
    }


def forward(network, weights, values):
    for layer in network.layers:
        weight, bias = weights[f"{layer.name}_w"], weights.get(f"{layer.name}_b")
        if isinstance(layer, ConvPool):
            values = functional.conv2d(values, weight, bias, padding=layer.padding)
            values = functional.max_pool2d(values.relu(), 2)
        else:
            values = functional.linear(values.flatten(1), weight, bias)
            values = values.relu() if layer.relu else values
    return values


def mlp(name):
    """Our step, torch's step, and the two changes of the first layer's weights."""
    ours, full = start("colored-mnist", name), start("colored-mnist", "sgd", shortcuts=False)
    weights, rule = tensors(full), ours.optimizer
    trained = [weights["hidden_w"], weights["hidden_b"]]
    inputs, labels = torch.from_numpy(full.inputs), torch.from_numpy(full.labels).float()
    if name == "sgd":
        optimizer = torch.optim.SGD(trained, rule.step_size, rule.momentum)
    elif name == "adam":
        optimizer = torch.optim.Adam(trained, rule.step_size)
    else:
        optimizer = PlainShampoo(trained, rule)

    def theirs(step):
        batch = torch.from_numpy(full.batches[step])
        for parameter in trained:
            parameter.grad = None
        logits = forward(full.network, weights, inputs[batch])[:, 0]
        functional.binary_cross_entropy_with_logits(logits, labels[batch]).backward()
        optimizer.step()

    return (
        ours.advance,
        theirs,
        lambda: (ours.learned(), trained[0].detach().numpy() - full.initial),
    )


def cnn(experiment, name, samples=None):
    """As `mlp`. A full batch goes through both sides in the same chunks."""
    ours = start(experiment, name)
    if samples:
        chosen = np.linspace(0, len(ours.labels) - 1, samples).astype(int)
        ours.inputs, ours.labels = ours.inputs[chosen], ours.labels[chosen]
    weights, rule, initial = tensors(ours), ours.optimizer, ours.parameters["conv1_w"].copy()
    inputs, labels = torch.from_numpy(ours.inputs), torch.from_numpy(ours.labels)
    optimizer = torch.optim.SGD(weights.values(), rule.step_size, getattr(rule, "momentum", 0))

    def theirs(step):
        batch = ours.batch(step) if name.startswith("sgd") else slice(None)
        images, targets = inputs[batch], labels[batch]
        optimizer.zero_grad()
        chunk = ours.network.chunk
        for part, answers in zip(images.split(chunk), targets.split(chunk), strict=True):
            logits = forward(ours.network, weights, part)
            (functional.cross_entropy(logits, answers, reduction="sum") / len(targets)).backward()
        optimizer.step()

    def changes():
        return ours.parameters["conv1_w"] - initial, weights["conv1_w"].detach().numpy() - initial

    return ours.advance, theirs, changes


# Name: how to set it up, steps in a turn, turns, and the target for the ratio.
CASES = {
    "mlp-sgd": (partial(mlp, "sgd"), 100, 15, 1.0),
    "mlp-adam": (partial(mlp, "adam"), 100, 15, 1.0),
    "mlp-shampoo": (partial(mlp, "shampoo"), 5, 7, 1 / 3),
    "fashion-cnn-sgd": (partial(cnn, "fashion-mnist", "sgd-small"), 30, 15, 1.5),
    "fashion-cnn-gd": (partial(cnn, "fashion-mnist", "gd-small"), 2, 9, 1.5),
    "barcoded-cnn": (partial(cnn, "barcoded-mnist", "gd", samples=1024), 1, 3, 1.5),
}
WARM_UP = {"mlp-shampoo": 10, "barcoded-cnn": 1}


def seconds_per_step(advance, steps):
    begin = time.process_time()
    for step in steps:
        advance(step)
    return (time.process_time() - begin) / len(steps)


def measure(name):
    build, length, turns, target = CASES[name]
    ours, theirs, changes = build()
    done = WARM_UP.get(name, 5)
    for side in (ours, theirs):
        seconds_per_step(side, range(done))
    left, right = changes()
    difference = np.linalg.norm(left - right) / np.linalg.norm(right)
    times = []
    for turn in range(turns):
        steps = range(done + turn * length, done + (turn + 1) * length)
        times.append((seconds_per_step(ours, steps), seconds_per_step(theirs, steps)))
    ratio = statistics.median(mine / other for mine, other in times)
    mine, other = (1000 * statistics.median(side) for side in zip(*times, strict=True))
    verdict = "met" if ratio <= target else "MISSED"
    row = f"{name:16} {mine:9.2f} {other:9.2f} {ratio:6.2f} {target:7.2f} {verdict:7}"
    print(f"{row} {difference:.0e}", flush=True)
    return ratio <= target


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"Any of {', '.join(CASES)}.")
    names = parser.parse_args().cases or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"unknown cases: {', '.join(sorted(unknown))}")
    torch.set_num_threads(1)
    threadpool_limits(1)
    print(f"torch {torch.__version__}, numpy {np.__version__}")
    print("case              NumPy ms  torch ms  ratio  target         relative difference")
    met = [measure(name) for name in names]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
