import json
import os

import numpy as np
import pytest

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets import MissingDataError, load

REAL_DATA = os.environ.get("CERTIFORM_DATA")


def test_each_set_comes_from_its_own_folder(sample, other, tmp_path):
    sample.write_idx(tmp_path / "MNIST" / "raw")
    other.write_idx(tmp_path / "FashionMNIST" / "raw")
    assert sample.matches(load("mnist", tmp_path))
    assert other.matches(load("fashion-mnist", tmp_path))


def test_each_set_comes_from_its_own_files(sample, other, tmp_path):
    sample.write_npz(tmp_path / "mnist.npz")
    other.write_csv(tmp_path, prefix="fashion-mnist_")
    assert sample.matches(load("mnist", tmp_path))
    assert other.matches(load("fashion-mnist", tmp_path))


@pytest.mark.parametrize("given", ["", "mnist", "mnist/raw"])
def test_a_folder_named_after_the_other_set_is_not_used(sample, tmp_path, given):
    sample.write_idx(tmp_path / "mnist" / "raw")
    with pytest.raises(MissingDataError, match="fashion-mnist"):
        load("fashion-mnist", tmp_path / given)


def test_the_other_sets_images_are_recognised_in_any_format(sample, tmp_path, monkeypatch):
    sample.publish(monkeypatch, "fashion-mnist")
    sample.write_csv(tmp_path)
    assert load("fashion-mnist", tmp_path).verified
    with pytest.raises(MissingDataError, match="holds the images of fashion-mnist, not mnist"):
        load("mnist", tmp_path)


def test_the_argument_comes_before_the_environment(sample, other, tmp_path, monkeypatch):
    sample.write_idx(tmp_path / "a")
    other.write_idx(tmp_path / "b")
    monkeypatch.setenv("CERTIFORM_DATA", str(tmp_path / "b"))
    assert sample.matches(load("mnist", tmp_path / "a"))
    assert other.matches(load("mnist"))


def test_stray_files_are_ignored(sample, tmp_path):
    sample.write_idx(tmp_path)
    sample.write_idx(tmp_path, str, bytes)
    for name in ("._train-images-idx3-ubyte", "train.py", "t10k-labels-idx1-ubyte.gz.part"):
        (tmp_path / name).write_text("not data")
    assert sample.matches(load("mnist", tmp_path))


def test_rival_files_are_not_guessed_between(sample, other, tmp_path):
    sample.write_npz(tmp_path / "a.npz")
    other.write_npz(tmp_path / "b.npz")
    with pytest.raises(InputError, match=r"a\.npz and b\.npz"):
        load("mnist", tmp_path)


def test_a_missing_file_is_named(sample, tmp_path):
    sample.write_idx(tmp_path)["test_labels"].unlink()
    with pytest.raises(MissingDataError, match="lacks t10k-labels-idx1-ubyte"):
        load("mnist", tmp_path)


def test_the_command_counts_the_images(cli, sample, tmp_path):
    sample.write_idx(tmp_path)
    result = json.loads(cli("data", "mnist", "--data-dir", tmp_path, "--json").stdout)
    assert (result["train"], result["test"], result["verified"]) == (12, 5, False)
    assert "12 training and 5 test" in cli("data", "mnist", "--data-dir", tmp_path).stdout


@pytest.mark.parametrize(
    ("name", "message"), [("mnist", "does not exist"), ("cifar", "mnist or fashion-mnist")]
)
def test_the_command_refuses_bad_input(cli, tmp_path, name, message):
    result = cli("data", name, "--data-dir", tmp_path / "absent")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.skipif(not REAL_DATA, reason="CERTIFORM_DATA is not set")
@pytest.mark.parametrize(
    ("name", "first_labels"), [("mnist", [5, 0, 4, 1]), ("fashion-mnist", [9, 0, 0, 3])]
)
def test_the_real_images(name, first_labels):
    data = load(name, REAL_DATA)
    assert data.verified
    assert (data.train_images.shape, data.test_images.shape) == ((60000, 28, 28), (10000, 28, 28))
    assert np.array_equal(data.train_labels[:4], first_labels)
