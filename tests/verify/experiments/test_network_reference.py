"""Derivatives from PyTorch: see tests/reference/README.md."""

from pathlib import Path

import numpy as np
import pytest

from certiform.verify.experiments.layers import ConvPool, Linear
from certiform.verify.experiments.losses import CrossEntropy
from certiform.verify.experiments.network import Network

FILES = sorted((Path(__file__).parents[2] / "reference").glob("cnn*.npz"))


def test_there_are_reference_networks():
    assert FILES


@pytest.mark.parametrize("chunk", [1, 2, 1024])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_derivatives_match_the_reference(path, chunk):
    stored = dict(np.load(path, allow_pickle=False))
    layers = []
    for number, padding in enumerate(stored["padding"].tolist(), start=1):
        outputs, inputs, kernel, _ = stored[f"conv{number}_w"].shape
        layers.append(ConvPool(f"conv{number}", inputs, outputs, kernel, padding))
    layers.append(Linear("fc", *stored["fc_w"].shape[::-1]))
    network = Network(tuple(layers), CrossEntropy(), chunk)
    names = [name.removeprefix("grad_") for name in stored if name.startswith("grad_")]
    parameters = {name: stored[name] for name in names}
    batch = (parameters, stored["x"], stored["y"])

    gradient = network.gradient(*batch)
    product = network.hessian_times(*batch, {name: stored[f"v_{name}"] for name in names})
    computed = {
        "logits": network.logits(parameters, stored["x"]),
        "loss": network.evaluate(*batch)[0].mean(),
        **{f"grad_{name}": gradient[name] for name in names},
        **{f"hvp_{name}": product[name] for name in names},
    }
    for name, value in computed.items():
        np.testing.assert_allclose(value, stored[name], rtol=0, atol=1e-12, err_msg=name)
