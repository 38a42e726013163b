import os
from pathlib import Path

import pytest
from hypothesis import settings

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
