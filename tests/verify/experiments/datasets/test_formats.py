import gzip
import struct

import numpy as np
import pytest

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets import MissingDataError, load

PIXEL_NAMES = [f"pixel{index}" for index in range(784)]
WEB_PAGE = b"\n<!DOCTYPE html><html><body>Sign in</body></html>"


def refusal(folder):
    with pytest.raises(InputError) as error:
        load("mnist", folder)
    assert not isinstance(error.value, MissingDataError)
    return str(error.value)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda b: gzip.compress(gzip.compress(b))])
@pytest.mark.parametrize(
    "rename",
    [
        str,
        str.upper,
        "{}.gz".format,
        "{0}/{0}".format,
        "MNIST/raw/{}".format,
        "mnist/{} (1).gz".format,
        lambda name: name.replace("-idx", ".idx"),
        lambda name: name.replace("t10k", "test").split("-idx")[0] + ".bin",
    ],
)
def test_idx_loads_by_content(sample, tmp_path, rename, pack):
    sample.write_idx(tmp_path, rename, pack)
    assert sample.matches(load("mnist", tmp_path))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: gzip.compress(raw)[:-8], "incomplete"),
        (lambda raw: gzip.compress(raw)[:-1], "incomplete"),
        (lambda raw: gzip.compress(raw)[:300], "incomplete"),
        (lambda raw: gzip.compress(raw)[:5], "incomplete"),
        (lambda raw: gzip.compress(raw)[:-8] + bytes(8), "damaged"),
        (lambda raw: raw[:-1], "incomplete: its header promises 12 images and it holds 11"),
        (lambda raw: raw[:10], "incomplete"),
        (lambda raw: b"", "incomplete: it is empty"),
        (lambda raw: raw + b"\0", "more than the 12 images"),
        (lambda raw: WEB_PAGE, "web page"),
        (lambda raw: gzip.compress(WEB_PAGE), "web page"),
        (lambda raw: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (lambda raw: b"\x89PNG" + raw, "not an IDX file"),
        (lambda raw: struct.pack(">4I", 2051, 4 * 10**9, 28, 28), "promises 4,000,000,000 images"),
        (lambda raw: struct.pack(">4I", 2051, 0, 28, 28), "no images"),
        (lambda raw: struct.pack(">4I", 2051, 48, 14, 14) + raw[16:], "28×28"),
        (lambda raw: struct.pack(">4I", 2051, 1, 28, 28) + bytes(784), "1 train images, but"),
    ],
)
def test_a_bad_idx_file_is_named_with_its_fault(sample, tmp_path, damage, message):
    path = sample.write_idx(tmp_path)["train_images"]
    path.write_bytes(damage(sample.idx("train_images")))
    assert message in refusal(tmp_path)
    assert path.name in refusal(tmp_path)


def test_a_label_past_nine_is_refused(sample, tmp_path):
    sample.parts["test_labels"][2] = 10
    sample.write_idx(tmp_path)
    assert "value 10 in its labels" in refusal(tmp_path)


def test_npz_loads_from_its_folder_or_its_own_path(sample, tmp_path):
    flat = sample.parts["train_images"].reshape(-1, 784).astype(float)
    path = sample.write_npz(tmp_path / "mnist.npz", x_train=flat)
    assert sample.matches(load("mnist", tmp_path))
    assert sample.matches(load("mnist", path))


@pytest.mark.parametrize(
    ("replaced", "message"),
    [
        ({"y_test": np.array([{}] * 5)}, "no pickle is loaded"),
        ({"x_test": np.full((5, 28, 28), 0.5)}, "whole numbers from 0 to 255"),
        ({"x_test": np.full((5, 28, 28), np.nan)}, "whole numbers from 0 to 255"),
        ({"y_test": np.full(5, 256)}, "whole numbers from 0 to 9"),
        ({"y_test": np.zeros(4)}, "counts differ"),
    ],
)
def test_an_npz_with_wrong_arrays_is_refused(sample, tmp_path, replaced, message):
    sample.write_npz(tmp_path / "mnist.npz", **replaced)
    assert message in refusal(tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: raw[:-1], "mnist.npz is incomplete"),
        (lambda raw: raw[:999], "mnist.npz is incomplete"),
        (lambda raw: raw[:999] + bytes(50) + raw[1049:], "damaged"),
        (lambda raw: raw.replace(b"x_test", b"z_test"), "no array x_test"),
        (lambda raw: WEB_PAGE, "web page"),
    ],
)
def test_a_bad_npz_is_named_with_its_fault(sample, tmp_path, damage, message):
    path = sample.write_npz(tmp_path / "mnist.npz")
    path.write_bytes(damage(path.read_bytes()))
    assert message in refusal(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prefix": "mnist_", "edit": lambda rows: [["label", *PIXEL_NAMES], *rows]},
        {"edit": lambda rows: [row[::-1] for row in (["label", *PIXEL_NAMES], *rows)]},
        {"edit": lambda rows: [["label", *PIXEL_NAMES, "file"], *([*row, "a"] for row in rows)]},
        {"edit": lambda rows: [range(785), *rows]},
        {"edit": lambda rows: [["My digits"], [], *rows, [""] * 785]},
        {"edit": lambda rows: [[*PIXEL_NAMES, "class"], *([*row[1:], row[0]] for row in rows)]},
        {"edit": lambda rows: [["", "y", *PIXEL_NAMES], *([999, *row] for row in rows)]},
        {"edit": lambda rows: [[f"{value:.3e}" for value in row] for row in rows]},
        {"edit": lambda rows: [[f'"{value}"' for value in row] for row in rows]},
        {"sep": ";", "encoding": "utf-8-sig", "newline": "\r\n"},
        {"sep": "\t", "encoding": "utf-16"},
        {"sep": " "},
    ],
)
def test_csv_loads_the_same_arrays(sample, tmp_path, options):
    sample.write_csv(tmp_path, **options)
    assert sample.matches(load("mnist", tmp_path))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: [*rows, rows[0][:99]], "train.csv is incomplete: line 13 has 99 values"),
        (lambda rows: [row[1:] for row in rows], "784 values, not a label and 784 pixels"),
        (lambda rows: [["seven", *rows[0][1:]], *rows], "line 1: 'seven' is not a number"),
        (lambda rows: [[*rows[0][:-1], 256], *rows], "value 256"),
        (lambda rows: [[0, *row[2:], row[0]] for row in rows], "last column"),
        (lambda rows: [["label", *PIXEL_NAMES]], "no images"),
        (lambda rows: [[1, 2, 3]], "no row of a label and 784 pixels"),
    ],
)
def test_a_bad_csv_is_named_with_its_fault(sample, tmp_path, edit, message):
    sample.write_csv(tmp_path, edit)
    assert message in refusal(tmp_path)
