"""Every test here talks to a loopback server of its own, never to GitHub."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dataset_scripts import gdtb
from dataset_scripts.errors import InputError
from dataset_scripts.gdtb import download_gdtb
from dataset_scripts.readers import read_relations

FILES = {"LICENSE.txt": b"made up", **{f"rst/gold/00/doc_{n}": f"text {n}".encode() for n in range(9)}}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path[1:])
        if status := self.server.fail_once.pop(self.path[1:], None):
            self.send_error(status)
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    handler = partial(Handler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket.listen(32)
        server.requests, server.fail_once = [], {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("IDRR_GDTB_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("IDRR_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(gdtb, "RETRY_PAUSES_SECONDS", (0, 0))
        yield server
        server.shutdown()


@pytest.fixture
def manifest(tmp_path, server):
    lines = ["path\tbytes\tsha256"]
    for name, content in FILES.items():
        (tmp_path / "served" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "served" / name).write_bytes(content)
        lines.append(f"{name}\t{len(content)}\t{hashlib.sha256(content).hexdigest()}")
    (tmp_path / "manifest.tsv").write_text("\n".join(lines))
    return tmp_path / "manifest.tsv"


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_each_file_is_fetched_once(server, manifest, capsys):
    folder = download_gdtb(manifest)
    assert download_gdtb(manifest) == folder
    assert contents(folder) == FILES
    assert sorted(server.requests) == sorted(FILES)
    output = capsys.readouterr()
    assert not output.out
    assert "10/10" in output.err


def test_a_damaged_cached_file_is_fetched_again(server, manifest):
    folder = download_gdtb(manifest)
    (folder / "rst/gold/00/doc_3").write_bytes(b"text 4")
    server.requests.clear()
    assert contents(download_gdtb(manifest)) == FILES
    assert server.requests == ["rst/gold/00/doc_3"]


def test_an_interrupted_download_resumes(server, manifest):
    server.fail_once["rst/gold/00/doc_5"] = 404
    with pytest.raises(InputError, match=r"doc_5 \(HTTP Error 404"):
        download_gdtb(manifest)
    assert contents(download_gdtb(manifest)) == FILES
    assert sorted(server.requests) == sorted([*FILES, "rst/gold/00/doc_5"])


def test_a_passing_failure_is_retried(server, manifest):
    server.fail_once["rst/gold/00/doc_5"] = 503
    assert contents(download_gdtb(manifest)) == FILES


@pytest.mark.parametrize("content", [b"made", b"made up and longer", b"mode up"])
def test_wrong_content_is_never_cached(tmp_path, manifest, content):
    (tmp_path / "served" / "LICENSE.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"LICENSE\.txt: expected the file of GDTB with SHA-256"):
        download_gdtb(manifest)
    assert contents(tmp_path / "cache") == {}


def test_being_offline_gives_one_message(server, manifest, capsys):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"Cannot download GDTB from http://127\.0\.0\.1.*IDRR_GDTB_URL"):
        download_gdtb(manifest)
    assert not capsys.readouterr().err


def test_a_cache_that_cannot_be_written_is_reported(tmp_path, manifest):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="Set IDRR_CACHE"):
        download_gdtb(manifest)


def test_the_committed_manifest_gives_the_whole_corpus(corpora, tmp_path, server):
    (tmp_path / "served").symlink_to(corpora / "gdtb")
    assert read_relations(download_gdtb(), "standoff") == read_relations(corpora / "gdtb", "standoff")
    assert len(server.requests) == 767
