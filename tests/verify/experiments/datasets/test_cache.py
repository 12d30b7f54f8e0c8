import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pooch
import pytest

from certiform.verify.experiments.datasets import MissingDataError, load
from certiform.verify.experiments.datasets.published import FILES

FIRST = "/mnist/train-images-idx3-ubyte.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut_at])
        if self.server.recovers:
            self.server.cut_at = None

    def log_message(self, *arguments):
        """Keep the test output clean."""


@pytest.fixture(autouse=True)
def _no_wait_between_tries(monkeypatch):
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda seconds: None))


@pytest.fixture
def mirror(sample, monkeypatch):
    sample.publish(monkeypatch, "mnist")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {
            f"/mnist/{name}.gz": gzip.compress(sample.idx(part)) for part, name in FILES.items()
        }
        server.asked, server.cut_at, server.recovers = [], None, False
        monkeypatch.setenv("CERTIFORM_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_verified_and_made_once(sample, mirror):
    assert sample.matches(load("mnist"))
    again = load("mnist")
    assert again.verified and sample.matches(again)
    assert sorted(mirror.asked) == sorted(mirror.files)


def test_a_download_that_fails_once_is_tried_again(sample, mirror):
    mirror.cut_at, mirror.recovers = 500, True
    assert sample.matches(load("mnist"))
    assert mirror.asked.count(FIRST) == 2


def test_a_damaged_cache_file_is_fetched_again(sample, mirror):
    path = load("mnist").location / "train-images-idx3-ubyte.gz"
    path.write_bytes(damaged := path.read_bytes()[:-8])
    with pytest.raises(MissingDataError, match="incomplete"):
        load("mnist", download=False)
    assert sample.matches(load("mnist"))
    assert mirror.asked[4:] == [FIRST]
    assert path.with_name(f"{path.name}.bak").read_bytes() == damaged


def test_an_interrupted_download_leaves_nothing(sample, mirror, tmp_path):
    mirror.cut_at = 500
    with pytest.raises(MissingDataError):
        load("mnist")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    mirror.cut_at = None
    assert sample.matches(load("mnist"))


@pytest.mark.parametrize("message", ["SHA-256", "web page", "status 404"])
def test_a_wrong_download_is_not_kept(other, mirror, tmp_path, message):
    bodies = {"SHA-256": gzip.compress(other.idx("train_images")), "web page": b"<html>Log in"}
    mirror.files[FIRST] = bodies.get(message)
    with pytest.raises(MissingDataError, match=message):
        load("mnist")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_nothing_is_fetched_when_told_not_to_or_given_a_folder(mirror, tmp_path):
    with pytest.raises(MissingDataError, match="has not been downloaded"):
        load("mnist", download=False)
    with pytest.raises(MissingDataError, match="holds no mnist files"):
        load("mnist", tmp_path)
    assert mirror.asked == []


def test_offline_the_message_says_what_to_do_and_that_works(cli, sample, tmp_path, monkeypatch):
    sample.publish(monkeypatch, "mnist")
    folder = tmp_path / "cache" / "mnist"
    result = cli("data", "mnist")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert all(text in result.stderr for text in (*FILES.values(), str(folder), "--data-dir"))
    sample.write_idx(folder, str, bytes)
    assert cli("data", "mnist").returncode == 0
