from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_data_file_of_a_package_is_declared():
    """An editable install finds undeclared files, and a wheel does not."""
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    patterns = [pattern.strip() for pattern in setup["options.package_data"]["*"].split(",")]
    packages = [path.parent for path in ROOT.glob("*/py.typed")]
    files = {path for package in packages for path in package.rglob("[!.]*") if path.is_file()}
    declared = {
        path for file in files if file.name == "__init__.py" for each in patterns for path in file.parent.glob(each)
    }
    assert len(packages) == 7
    assert {path for path in files if path.suffix not in (".py", ".pyc")} == declared
