"""Fetching GDTB, the open benchmark corpus, once and at a pinned commit of the GUM repository."""

import hashlib
import os
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from tqdm import tqdm

from dataset_scripts.errors import InputError
from dataset_scripts.storage import atomic_path, cache_folder

COMMIT = "72ce5ac14978a324c2fd18d49484e65292cbe316"
DEFAULT_URL = f"https://raw.githubusercontent.com/amir-zeldes/gum/{COMMIT}"
MANIFEST = Path(__file__).with_name("gdtb_manifest.tsv")

THREADS = 6
TIMEOUT_SECONDS = 15
RETRY_PAUSES_SECONDS = (0.5, 2.0)

_FIX = (
    "Run the command again to resume, set IDRR_GDTB_URL to a mirror, "
    f"or give the path of a checkout of github.com/amir-zeldes/gum (commit {COMMIT[:7]}) in place of gdtb."
)


class _File(NamedTuple):
    path: str
    size: int
    sha256: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def download_gdtb(manifest: Path = MANIFEST) -> Path:
    """The cached folder of GDTB, after fetching whichever files are missing or damaged."""
    folder = cache_folder() / "gdtb" / COMMIT
    needed = [file for file in _read_manifest(manifest) if not _is_cached(file, folder)]
    if not needed:
        return folder
    base_url = (os.environ.get("IDRR_GDTB_URL") or DEFAULT_URL).rstrip("/")
    # The first file goes alone and is tried once, so that being offline gives one quick message.
    _fetch(needed[0], base_url, folder, pauses=())
    with (
        tqdm(desc="Downloading GDTB", total=len(needed), initial=1, unit="file") as progress,
        ThreadPoolExecutor(THREADS) as threads,
    ):
        try:
            fetches = [threads.submit(_fetch, file, base_url, folder, RETRY_PAUSES_SECONDS) for file in needed[1:]]
            for fetch in as_completed(fetches):
                fetch.result()
                progress.update()
        finally:
            threads.shutdown(cancel_futures=True)
    return folder


def _read_manifest(manifest: Path) -> list[_File]:
    rows = (line.split("\t") for line in manifest.read_text(encoding="utf-8").splitlines()[1:])
    return [_File(path, int(size), sha256) for path, size, sha256 in rows]


def _is_cached(file: _File, folder: Path) -> bool:
    try:
        return file.matches((folder / file.path).read_bytes())
    except OSError:
        return False


def _fetch(file: _File, base_url: str, folder: Path, pauses: tuple[float, ...]) -> None:
    url = f"{base_url}/{quote(file.path)}"
    content = _request(url, file.size, pauses)
    if not file.matches(content):
        raise InputError(f"{url}: expected the file of GDTB with SHA-256 {file.sha256}, found other content. {_FIX}")
    try:
        with atomic_path(folder / file.path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot store GDTB in {folder} ({error}). Set IDRR_CACHE to a writable folder.") from error


def _request(url: str, size: int, pauses: tuple[float, ...]) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            # One byte more than is due shows a wrong file without reading all of it.
            return response.read(size + 1)
    except (OSError, HTTPException, ValueError) as error:
        may_pass = not isinstance(error, HTTPError) or error.code == 429 or error.code >= 500
        if not (pauses and may_pass):
            raise InputError(f"Cannot download GDTB from {url} ({error}). Check the connection. {_FIX}") from error
    time.sleep(pauses[0])
    return _request(url, size, pauses[1:])
