"""Turn bytes into lines of text in one pass, whatever the encoding and the line ends."""

import codecs
import io
import re
from collections.abc import Iterator

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_LINE_CHARACTERS
from dataset_scripts.tables.source import Source

PIECE_CHARACTERS = 65_536
SAMPLE_CHARACTERS = 1_000_000
# UTF-32 comes first because its little-endian mark begins with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
ENCODING_FIX = "Save the file as UTF-8, or name its encoding with --file_encoding."

# With `surrogateescape`, each byte that does not decode becomes one of these characters.
UNDECODED = re.compile("[\udc80-\udcff]")
DECODED_NON_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")
# Western text never has so many accented letters in a row; Cyrillic, Greek and Asian encodings do.
OTHER_SCRIPT = re.compile("[\udcc0-\udcff]{4}")


def decoded_pieces(source: Source, chosen_encoding: str | None) -> Iterator[str]:
    """Give each line with "\\n" for its end, and a long line in several pieces. Blank files are refused."""
    encoding = known_encoding(source.head, chosen_encoding)
    guess = _Utf8OrWindows()
    line, blank = 1, True
    try:
        text = io.TextIOWrapper(io.BufferedReader(source), encoding or "utf-8", "surrogateescape")
    except (LookupError, ValueError) as error:
        raise InputError(f"--file_encoding: expected a name such as utf-8 or cp1251, found {encoding!r}.") from error
    try:
        while piece := text.readline(PIECE_CHARACTERS):
            if "\0" in piece:
                raise InputError(
                    f"{source.name}, line {line}: expected text, found binary data (a NUL character). "
                    "Give CSV, TSV, JSON, Parquet or xlsx; if it is one of those, it is damaged."
                )
            if not piece.isascii():
                if not encoding:
                    piece = guess.decode(piece, source.name, line)
                elif UNDECODED.search(piece):
                    raise InputError(f"{source.name}, line {line}: found bytes that are not {encoding}. {ENCODING_FIX}")
                piece = piece.lstrip("\ufeff")  # On any line, for files that were joined end to end.
            blank = blank and not piece.strip()
            line += piece.endswith("\n")
            yield piece
    except UnicodeError as error:
        raise InputError(
            f"{source.name}, line {line} or later: found bytes that are not {encoding or 'UTF-8 or Windows-1252'}, "
            f"or the file is cut short. {ENCODING_FIX}"
        ) from error
    if blank:
        raise InputError(f"{source.name} is empty: expected a table with named columns. Check what wrote it.")


def whole_lines(pieces: Iterator[str], name: str) -> Iterator[str]:
    line, number = "", 1
    for piece in pieces:
        line += piece
        if len(line) - line.endswith("\n") > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name}, line {number}: expected a line of at most {MAX_LINE_CHARACTERS:,} characters, found more. "
                "Put each row on its own line."
            )
        if line.endswith(("\n", "\r")):
            yield line
            line, number = "", number + 1
    if line:
        yield line


def take(lines: Iterator[str], count: int) -> list[str]:
    """The next lines, up to `count` that are not blank; fewer where they are so long that memory would grow."""
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        size += len(line)
        count -= bool(line.strip())
        if not count or size > SAMPLE_CHARACTERS:
            break
    return taken


def known_encoding(head: bytes, chosen: str | None) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    if chosen:
        return chosen
    # UTF-16 with no mark: every other byte of a Latin header is zero.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


class _Utf8OrWindows:
    """The two agree on ASCII, so the first line that has anything else decides, however late it comes."""

    def __init__(self) -> None:
        self._utf8_line = 0
        self._windows_line = 0

    def decode(self, piece: str, name: str, line: int) -> str:
        if DECODED_NON_ASCII.search(piece):
            self._utf8_line = line
        if UNDECODED.search(piece):
            self._windows_line = line
        if not self._windows_line:
            return piece
        if self._utf8_line:
            raise InputError(
                f"{name}, line {line}: expected one encoding, found UTF-8 on line {self._utf8_line} and other bytes "
                f"on line {self._windows_line}. {ENCODING_FIX}"
            )
        if OTHER_SCRIPT.search(piece):
            raise InputError(f"{name}, line {line}: found text in neither UTF-8 nor Windows-1252. {ENCODING_FIX}")
        return piece.encode("utf-8", "surrogateescape").decode("cp1252")
