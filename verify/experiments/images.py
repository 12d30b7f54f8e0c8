"""The images that an experiment runs on: real ones, or generated ones for a smoke test."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from certiform.verify.experiments.datasets import MissingDataError, load
from certiform.verify.optimizers.base import Array

GENERATED = "generated"


class Split(NamedTuple):
    """Pixels (samples, 28, 28) from 0 to 255, and labels from 0 to 9."""

    pixels: Array
    labels: Array


@dataclass(frozen=True, eq=False)
class Images:
    """A data set and its name, which is `GENERATED` for the stand-in."""

    name: str
    train: Split
    test: Split

    def identity(self) -> dict[str, str | int]:
        """What the results record, so that a run is never continued on other images."""
        digest = hashlib.sha256()
        for array in (*self.train, *self.test):
            digest.update(np.ascontiguousarray(array).data)
        return {
            "name": self.name,
            "train": len(self.train.labels),
            "test": len(self.test.labels),
            "sha256": digest.hexdigest(),
        }


def find_images(name: str, data_dir: Path | None, *, smoke: bool) -> Images:
    """Load a data set. A smoke test downloads nothing, and generates images if it finds none."""
    try:
        data = load(name, data_dir, download=not smoke)
    except MissingDataError:
        if not smoke or (data_dir and not data_dir.expanduser().exists()):
            raise
        return generate()
    train = Split(data.train_images, data.train_labels)
    return Images(name, train, Split(data.test_images, data.test_labels))


def generate(train: int = 600, test: int = 200) -> Images:
    """Ten noisy block patterns on a black border, as a stand-in for ten digits."""
    rng = np.random.default_rng(0)
    patterns = np.kron(rng.random((10, 5, 5)) < 0.4, np.ones((4, 4)))

    def split(samples: int) -> Split:
        labels = rng.permutation(np.arange(samples) % 10).astype(np.uint8)
        inside = 0.6 * patterns[labels] + 0.4 * rng.random((samples, 20, 20))
        return Split(np.pad(255 * inside, ((0, 0), (4, 4), (4, 4))).astype(np.uint8), labels)

    return Images(GENERATED, split(train), split(test))


def choose(split: Split, samples: int, rng: np.random.Generator) -> Split:
    """That many images at random, or all of them in a random order if there are fewer."""
    chosen = rng.permutation(len(split.labels))[:samples]
    return Split(split.pixels[chosen], split.labels[chosen].astype(np.int64))


def resize(pixels: Array, side: int) -> Array:
    """Square images from 0 to 255 → (samples, side, side) in [0, 1], by averaging over areas."""
    old = pixels.shape[-1]
    if side == old:
        return pixels / 255
    overlaps = np.eye(old).repeat(side, axis=0).reshape(side, old, old).sum(axis=1)
    return np.asarray(overlaps @ pixels @ overlaps.T / (255 * old**2))
