import json
import shutil
import sys
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def _in_a_copy_of_the_stored_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "stored", tmp_path / "work"))
    monkeypatch.setenv("CERTIFORM_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def certiform(monkeypatch, capfd):
    """Runs the installed command in this process. Returns its output, parsed if it is JSON."""
    main = entry_points(group="console_scripts")["certiform"].load()

    def run(words, *arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["certiform", *words.split(), *arguments])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            sys.exit(main())
        out, err = capfd.readouterr()
        assert (stop.value.code or 0) == status, out + err
        return json.loads(out) if "--json" in sys.argv else out

    return run


@pytest.fixture
def images():
    """A folder with a small data set in Keras's format."""
    folder, generator = Path("images").absolute(), np.random.default_rng(0)
    folder.mkdir()
    arrays = {}
    for part, count in ("train", 40), ("test", 20):
        arrays[f"x_{part}"] = generator.integers(0, 256, (count, 28, 28), np.uint8)
        arrays[f"y_{part}"] = np.arange(count, dtype=np.uint8) % 10
    np.savez(folder / "mnist.npz", **arrays)
    return folder
