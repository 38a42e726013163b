"""Running things as a user would: in a new environment, away from the checkout, from the text of a page."""

import re
import subprocess
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent
V1 = ROOT / "tests/fixtures/v1"


def new_environment(folder):
    """The Python of a new virtual environment that has our dependencies, but none of our packages.

    Installing torch again would take minutes. A folder named in a .pth file does not have its own .pth files read,
    so our editable install stays out.
    """
    venv.create(folder, symlinks=True)
    (site_packages,) = folder.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    python, accelerate = folder / "bin/python", folder / "bin/accelerate"
    accelerate.write_text(f"#!{python}\nfrom accelerate.commands.accelerate_cli import main\nmain()\n")
    accelerate.chmod(0o755)
    return python


def run(*command, cwd, environment):
    """The standard output of a command that must succeed."""
    environment = {name: value for name, value in environment.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def code_blocks(markdown):
    """Each block's language and code."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", markdown, re.MULTILINE | re.DOTALL)
