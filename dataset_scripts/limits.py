"""Bounds on input, far above real use, so that a wrong or damaged file is refused quickly."""

from dataset_scripts.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000
MAX_ARGUMENT_CHARACTERS = 100_000
MAX_NESTING = 32


def check_argument_length(text: str, origin: str) -> None:
    if len(text) > MAX_ARGUMENT_CHARACTERS:
        raise InputError(
            f"{origin}: expected an argument of at most {MAX_ARGUMENT_CHARACTERS:,} characters, found {len(text):,}. "
            "An argument is a clause or a few sentences; shorten it, or look for an unclosed quote or a wrong span."
        )
