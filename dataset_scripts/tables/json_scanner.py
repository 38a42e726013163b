"""Take JSON values one at a time from a stream of text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_LINE_CHARACTERS
from dataset_scripts.tables.cells import too_deep
from dataset_scripts.tables.columns import check_distinct

VISIBLE = re.compile(r"\S")


class JsonScanner:
    """Holds little more than the value being read, whether values take a line each, many lines, or share one."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self.name = name
        self.line = 1
        self._pieces = pieces
        self._text = ""
        self._position = 0
        self._decoder = json.JSONDecoder(object_pairs_hook=self._object)

    @property
    def origin(self) -> str:
        return f"{self.name}, line {self.line}"

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (visible := VISIBLE.search(self._text, self._position)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(visible.start())
        return visible[0]

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self._position += found
        return found

    def unexpected(self, expected: str) -> InputError:
        found = repr(self._text[self._position :][:30].strip()) if self.peek() else "the end of the file"
        return InputError(f"{self.origin}: expected {expected}, found {found}. Correct the JSON, or export it again.")

    def read_object(self, limit: int) -> dict[str, Any]:
        if self.peek() != "{":
            raise self.unexpected('an object such as {"arg1": "...", "arg2": "..."}')
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                self._read_on_after(error, limit)
            except InputError:
                raise
            except RecursionError as error:
                raise too_deep(self.origin) from error
            except ValueError as error:
                raise InputError(f"{self.origin}: found a number too long to read. Put it in quotes.") from error
            else:
                self._check_length(end - self._position, limit)
                self._advance(end)
                return value

    def _read_on_after(self, error: json.JSONDecodeError, limit: int) -> None:
        # No token spans lines, so more text can mend only an error on the last line read.
        if self._text.find("\n", error.pos) < 0:
            self._check_length(len(self._text) - error.pos, MAX_LINE_CHARACTERS)
            self._check_length(len(self._text) - self._position, limit)
            if self._read_more():
                return
        line = self.line + error.doc.count("\n", self._position, error.pos)
        place = f", noticed on line {line}" if line != self.line else ""
        raise InputError(
            f"{self.origin}: expected valid JSON, found a broken or unfinished object "
            f"({error.msg.removesuffix(' at')}{place}). Correct it, or export the file again."
        ) from error

    def _check_length(self, length: int, limit: int) -> None:
        if length > limit:
            raise InputError(
                f"{self.origin}: expected a JSON value of at most {limit:,} characters, found more. "
                "Write JSON Lines, with one pair on each line."
            )

    def _read_more(self) -> bool:
        """Double the unread text, so that parsing a long value again and again stays linear."""
        unread = len(self._text) - self._position
        pieces, size = [], 0
        for piece in self._pieces:
            pieces.append(piece)
            size += len(piece)
            if size > unread:
                break
        if pieces:
            self._text, self._position = self._text[self._position :] + "".join(pieces), 0
        return bool(pieces)

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        content = dict(pairs)
        if len(content) < len(pairs):
            check_distinct([key for key, _ in pairs], self.origin)
        return content
