"""Trajectories from PyTorch and Distributed Shampoo: see tests/reference/README.md."""

from pathlib import Path

import numpy as np
import pytest

from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo

FOLDER = Path(__file__).parents[2] / "reference"
FILES = [path for path in sorted(FOLDER.glob("*.npz")) if not path.name.startswith("cnn")]
RULES = {"sgd": (SGD, 1e-12), "adam": (Adam, 1e-12), "shampoo": (Shampoo, 1e-8)}


def test_every_optimizer_has_a_reference_file():
    assert {np.load(path)["optimizer"].item() for path in FILES} == set(RULES)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_trajectory_matches_the_reference(path):
    stored = dict(np.load(path, allow_pickle=False))
    settings = {name: array.item() for name, array in stored.items() if array.ndim == 0}
    rule, tolerance = RULES[settings.pop("optimizer")]
    assert settings.pop("start_step", None) == settings.get("frequency")
    optimizer = rule(settings.pop("lr"), **settings)
    names = [name.removesuffix("_init") for name in stored if name.endswith("_init")]
    assert names
    for name in names:
        parameter = stored[f"{name}_init"]
        state = optimizer.init(parameter)
        for gradient, after in zip(stored[f"{name}_grads"], stored[f"{name}_after"], strict=True):
            step, state = optimizer.update(gradient, state)
            parameter = parameter - step
            np.testing.assert_allclose(parameter, after, rtol=0, atol=tolerance, err_msg=name)
