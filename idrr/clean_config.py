"""Settings without the local paths that they may remember."""

import re
from collections.abc import Mapping
from typing import Any

_NAMES_A_PATH = re.compile(r"(^|_)(file|path|dir|folder)s?$")
_ABSOLUTE_PATH = re.compile(r"(~?/|[A-Za-z]:[\\/]|\\\\).")
_HOLDS_TEXT = re.compile(r"id2label|label2id|.*_tokens?(_decoder)?")


def without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    """An encoder's settings travel with ours, and may remember where it was trained or kept."""
    kept = {}
    for key, value in settings.items():
        if _HOLDS_TEXT.fullmatch(key):
            kept[key] = value
        elif isinstance(value, dict):
            kept[key] = without_paths(value)
        elif not any(_is_path(key, item) for item in (value if isinstance(value, list) else [value])):
            kept[key] = value
    return kept


def _is_path(key: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_NAMES_A_PATH.search(key) or _ABSOLUTE_PATH.match(value))
