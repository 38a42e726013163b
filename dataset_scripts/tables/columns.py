"""Decide which column holds each argument, the label and the id."""

import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions

ARGUMENT_NAMES = (
    ("argument1", "argument2"),
    ("arg1_text", "arg2_text"),
    ("sentence1", "sentence2"),
    ("sentence_a", "sentence_b"),
    ("sent1", "sent2"),
    ("text", "text_pair"),
    ("text1", "text2"),
    ("text_a", "text_b"),
    ("unit1_txt", "unit2_txt"),
    ("premise", "hypothesis"),
)
PREDICTION_NAMES = ("prediction", "pred", "predicted", "predicted_label")
ALIASES = {
    "arg1": tuple(first for first, _ in ARGUMENT_NAMES),
    "arg2": tuple(second for _, second in ARGUMENT_NAMES),
    "label": ("labels", "sense", "senses", "relation", "class", "gold_label", *PREDICTION_NAMES),
    "id": ("idx", "guid", "uid", "pair_id", "relation_id", "index"),
}


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    """Give `Arg 1`, `ARG_1` and `arg1` one spelling."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def matching(headers: Sequence[str], *names: str) -> list[str]:
    wanted = set(map(normalise, names)) - {""}
    return [header for header in headers if normalise(header) in wanted]


def listed(names: Sequence[str]) -> str:
    """Names for a message, cut to a readable length."""
    return ", ".join(map(reprlib.repr, names[:30])) + (", ..." if len(names) > 30 else "")


def check_distinct(names: Sequence[str], origin: str) -> None:
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"{origin}: expected distinct names, found {listed(repeated)} more than once. Rename one.")


class Columns:
    """The columns that a caller wants from one file."""

    aliases: Mapping[str, Sequence[str]] = ALIASES
    """Each role, with the other names that its column goes by."""

    def __init__(self, required: Sequence[str], options: TableOptions) -> None:
        self._chosen = {role: name.strip() for role in self.aliases if (name := getattr(options, f"{role}_column"))}
        # A misspelt flag must not go unnoticed, but a file of predictions needs no arguments whatever the flags say.
        self._required = [
            role for role in self.aliases if role in required or (role in self._chosen and role in ("label", "id"))
        ]
        self._holds_predictions = set(required) == {"id", "label"}
        self._settled: dict[str, str] = {}
        self._headers: Sequence[str] | None = None
        self._roles: dict[str, str] = {}

    def count_found(self, headers: Sequence[str]) -> int:
        return sum(bool(self._candidates(role, headers)) for role in self._required or self.aliases)

    def all_found(self, headers: Sequence[str]) -> bool:
        return self.count_found(headers) >= max(len(self._required), 1)

    def roles(self, headers: Sequence[str], origin: str) -> Mapping[str, str]:
        """The header that serves each role. JSON records may differ in their keys, so this is asked for every row."""
        if headers != self._headers:
            if self._headers is None or not self.count_found(headers):
                self._check_required(headers, origin)
            self._roles = self._assign(headers, origin)
            self._settled |= self._roles
            self._headers = headers
        return self._roles

    def _check_required(self, headers: Sequence[str], origin: str) -> None:
        missing = [role for role in self._required if not self._candidates(role, headers)]
        if missing:
            expected = " and ".join(repr(self._chosen.get(role, self._settled.get(role, role))) for role in missing)
            flags = " and ".join(f"--{role}_column" for role in missing)
            raise InputError(
                f"{origin}: expected a column for {expected}, found {listed(headers) or 'none'}. "
                f"Name yours with {flags}, or add a header row if the file has none."
            )

    def _assign(self, headers: Sequence[str], origin: str) -> dict[str, str]:
        roles = {}
        for role in self.aliases:
            candidates = self._candidates(role, headers)
            if len(candidates) == 1:
                roles[role] = candidates[0]
            elif candidates and role in self._required:
                raise InputError(
                    f"{origin}: expected one column for {role}, found {listed(candidates)}. "
                    f"Choose one with --{role}_column."
                )
        if len(set(roles.values())) < len(roles):
            raise InputError(f"{origin}: expected a different column for each flag, found {roles}. Correct the flags.")
        return roles

    def _candidates(self, role: str, headers: Sequence[str]) -> list[str]:
        # Once settled, a role never moves to another key just because one record lacks its own.
        if name := self._chosen.get(role) or self._settled.get(role):
            return [name] if name in headers else matching(headers, name)
        taken = matching(headers, *self._chosen.values())
        free = [header for header in headers if header not in taken]
        if role == "label" and self._holds_predictions and matching(free, *PREDICTION_NAMES):
            # Beside a prediction, `label` is likely the answer, and scoring it would give a silent 100%.
            return matching(free, role, *PREDICTION_NAMES)
        return matching(free, role) or _paired(role, free) or matching(free, *self.aliases[role])


def _paired(role: str, headers: Sequence[str]) -> list[str]:
    """Beside `sentence1` and `sentence2`, a lone `text` is just another column."""
    if role not in ("arg1", "arg2"):
        return []
    complete = [pair for pair in ARGUMENT_NAMES if all(matching(headers, name) for name in pair)]
    return matching(headers, *(pair[role == "arg2"] for pair in complete))
