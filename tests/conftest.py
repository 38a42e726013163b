import json
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import snapshot_download
from hypothesis import settings

from idrr.adapter import DEFAULT_FOLDER, SETTINGS_FILE
from idrr_cli.main import main as idrr_main
from tests import tiny
from tests.stand_in_hub import serve_hub
from train_scripts import train_ipal, train_sde

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of open corpora that docs/development.md describes."""
    folder = os.environ.get("IDRR_TEST_DATA")
    if not folder:
        pytest.skip("needs the open corpora: set IDRR_TEST_DATA (see docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IDRR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    return {shape: tiny.save_encoder(shape, tmp_path_factory.mktemp(shape)) for shape in tiny.SHAPES}


@pytest.fixture(scope="session")
def language_models(tmp_path_factory):
    return {shape: tiny.save_encoder(shape, tmp_path_factory.mktemp(shape), masked=True) for shape in tiny.SHAPES}


@pytest.fixture(scope="session")
def default_encoder():
    """The snapshot, in the real cache, of the encoder that the shipped model adapts."""
    pinned = json.loads((DEFAULT_FOLDER / SETTINGS_FILE).read_text(encoding="utf-8"))
    files = ["config.json", "model.safetensors", "tokenizer*.json", "vocab.json", "merges.txt"]
    try:
        return Path(snapshot_download(pinned["encoder"], revision=pinned["revision"], allow_patterns=files))
    except OSError as error:
        pytest.skip(f"needs {pinned['encoder']} from the Hub ({type(error).__name__})")


@pytest.fixture(scope="session")
def word_vectors(tmp_path_factory):
    return tiny.save_word_vectors(tmp_path_factory.mktemp("vectors") / "tiny.txt")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return tiny.write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def pool(tmp_path_factory):
    return tiny.write_rows(tmp_path_factory.mktemp("pool") / "pool.jsonl", tiny.make_rows(120, seed=9, flipped=0.4))


@pytest.fixture(scope="session")
def train(encoders, data):
    """Runs a training script in this process, on the made-up data and a tiny encoder unless the flags say otherwise."""

    def run(architecture, folder, *flags):
        defaults = [
            "--data",
            data,
            "--num_train_epochs",
            3,
            "--learning_rate",
            0.02,
            "--disable_tqdm=true",
            "--use_cpu",
        ]
        defaults += [] if "--word_vectors" in flags else ["--encoder", encoders["bert"]]
        script = train_sde if architecture == "sde" else train_ipal
        script.main([str(flag) for flag in (*defaults, "--output_dir", folder, *flags)])
        return folder

    return run


@pytest.fixture(scope="session")
def sde_run(train, pool, tmp_path_factory):
    return train(
        "sde",
        tmp_path_factory.mktemp("sde"),
        "--pool",
        pool,
        "--learning_rate",
        0.2,
        "--num_filters",
        8,
        "--num_train_epochs",
        10,
    )


@pytest.fixture(scope="session")
def ipal_run(train, tmp_path_factory):
    return train("ipal", tmp_path_factory.mktemp("ipal"), "--num_train_epochs", 8)


@pytest.fixture
def idrr(capsys):
    """Runs the command in this process. `refused` checks for one message and no output, and gives the message."""

    def run(*arguments):
        capsys.readouterr()
        status = idrr_main([str(argument) for argument in arguments])
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    def as_json(*arguments):
        result = run(*arguments, "--json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    def refused(*arguments):
        result = run(*arguments)
        assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1), result
        return result.err

    run.json, run.refused = as_json, refused
    return run


class _HubHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("ETag", '"made-up"')
        self.send_header("X-Repo-Commit", "a" * 40)
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def loopback_hub(tmp_path):
    """A folder served on loopback, and the environment that makes it a subprocess's Hub."""
    folder = tmp_path / "hub"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_HubHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "home")}
        yield folder, environment | {"no_proxy": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        server.shutdown()


@pytest.fixture
def hub(tmp_path):
    """A Hub on loopback that takes pushes, from this process and from those given its `environment`."""
    with serve_hub(tmp_path / "hub-home") as server:
        yield server
