"""The built packages, installed in new environments and used away from the checkout."""

import json
import os
import re
import shutil
import sys
import tarfile
from configparser import ConfigParser
from pathlib import Path

import pytest

from tests import tiny
from tests.elsewhere import ROOT, code_blocks, new_environment, run
from tests.stand_in_hub import Repo
from train_scripts.arguments import DEFAULT_ENCODER

PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/py.typed"))
# `make test` would otherwise start this suite again.
STAND_IN_TEST = f"""
import importlib.util, sys

def test_our_packages_come_from_the_new_environment():
    assert all(importlib.util.find_spec(name).origin.startswith(sys.prefix) for name in {PACKAGES})
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs", "benchmarks", "venv")
    folder = shutil.copytree(ROOT, tmp_path_factory.mktemp("source") / "idrr", ignore=ignored)
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), (*settings, "commit", "-m", "Add everything")):
        run("git", *command, cwd=folder, environment={"PATH": os.environ["PATH"]})
    return folder


def pip(python, command, *arguments, cwd):
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")
    run(python, "-m", "pip", command, *offline, *arguments, cwd=cwd, environment=os.environ)


def install(requirement, folder):
    """Into a new `.venv` in `folder`, which must then hold every file of our packages."""
    pip(new_environment(folder / ".venv"), "install", "--ignore-installed", requirement, cwd=folder)

    def files(root):
        return {path.relative_to(root) for name in PACKAGES for path in (root / name).rglob("[!.]*.*")}

    missing = files(ROOT) - files(next(folder.glob(".venv/lib/*/site-packages")))
    assert {path for path in missing if path.suffix != ".pyc"} == set()
    return folder / ".venv/bin"


@pytest.fixture(scope="module")
def sdist(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = f"from setuptools.build_meta import build_sdist; build_sdist({str(folder)!r})"
    run(sys.executable, "-c", build, cwd=source, environment=os.environ)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture(scope="module")
def wheel(sdist):
    pip(sys.executable, "wheel", sdist, cwd=sdist.parent)
    return next(sdist.parent.glob("*.whl"))


@pytest.fixture
def environment(hub, encoders):
    """A tiny encoder is served under the default's name."""
    files = {path.name: path.read_bytes() for path in Path(encoders["bert"]).iterdir()}
    hub.repos[DEFAULT_ENCODER] = Repo(private=False, branches={"main": files})
    return hub.environment


def test_the_sdist_holds_what_the_readme_and_the_tests_need(sdist):
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names >= {"LICENSE", "CITATION.cff", "Makefile", "examples/pairs.csv", "docs/hub.md", "tests/conftest.py"}
    assert "tests/fixtures/v1/run/model.safetensors" in names


def test_every_code_block_of_the_readme_runs_on_the_wheel(wheel, hub, environment, default_encoder, tmp_path):
    """Made-up data stands in for gdtb. Of the checkout there is only what the commands name."""
    scripts = install(wheel, tmp_path)
    # The shipped model's encoder is already in the cache, as after a first use.
    cached = default_encoder.parents[1]
    shutil.copytree(cached, Path(environment["HF_HOME"], "hub", cached.name), symlinks=True)
    for name in (
        "Makefile",
        "setup.cfg",
        "examples/pairs.csv",
        "examples/story.txt",
        "train_scripts/train_sde.py",
        "train_scripts/train_ipal.py",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy2(ROOT / name, tmp_path / name)
    for stamp in (".installed", ".dev"):
        (tmp_path / ".venv" / stamp).touch()  # Or make would install torch.
    (tmp_path / "test_stand_in.py").write_text(STAND_IN_TEST)
    tiny.write_data(tmp_path / "made-up")

    printed = ""
    for language, code in code_blocks((ROOT / "README.md").read_text()):
        interpreter = {"bash": ("bash", "-e"), "python": (scripts / "python",)}[language]
        printed += run(*interpreter, "-c", re.sub(r" gdtb\b", " made-up", code), cwd=tmp_path, environment=environment)

    pairs = len((ROOT / "examples/pairs.csv").read_text().splitlines()) - 1
    assert printed.count('{"arg1": ') == 2 * pairs
    assert "1 passed" in printed and "{'label': " in printed and "test: 40 relations" in printed
    assert printed.count('{"doc": "examples/story.txt"') == 6 and "Annotation(" in printed and "Prediction(" in printed
    assert (tmp_path / "page.html").is_file()
    assert f"base_model: {DEFAULT_ENCODER}" in hub.repos["org/ipal-minilm"].files["README.md"].decode()


def test_an_install_from_git_trains_from_inside_train_scripts_and_predicts(source, environment, tmp_path):
    scripts = install(f"git+{source.as_uri()}", tmp_path)
    flags = ("--num_train_epochs", "2", "--output_dir", tmp_path / "run")
    run(scripts / "accelerate", "launch", "train_sde.py", *flags, cwd=source / "train_scripts", environment=environment)
    command = (scripts / "idrr", "predict", "--model", "run", ROOT / "examples/pairs.csv")
    first = json.loads(run(*command, cwd=tmp_path, environment=environment).splitlines()[0])
    assert first["label"] in tiny.CUES


def test_every_data_file_of_a_package_is_declared():
    """An editable install finds undeclared files, and a wheel does not."""
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    packages = [path.parent for path in ROOT.glob("*/py.typed")]
    files = {path for package in packages for path in package.rglob("[!.]*") if path.is_file()}
    everywhere = [file.parent for file in files if file.name == "__init__.py"]
    declared = {
        path
        for package, patterns in setup["options.package_data"].items()
        for folder in (everywhere if package == "*" else [ROOT / package.replace(".", "/")])
        for pattern in patterns.split(",")
        for path in folder.glob(pattern.strip())
    }
    assert len(packages) == 7
    assert {path for path in files if path.suffix not in (".py", ".pyc")} == declared
