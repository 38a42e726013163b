"""Imports the two model packages, passing over saved models.

A saved model holds a `modeling_sde.py` or `modeling_ipal.py`. Python, started in its folder, would run that file in
place of our package of the same name.
"""

import sys
from importlib import import_module
from pathlib import Path

_search_path = sys.path[:]
try:
    for _package in ("modeling_sde", "modeling_ipal"):
        sys.path[:] = [folder for folder in _search_path if not Path(folder, f"{_package}.py").is_file()]
        import_module(_package)
finally:
    sys.path[:] = _search_path
