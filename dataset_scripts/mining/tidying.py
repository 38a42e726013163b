"""Making a piece of a sentence look like a sentence, so that its form does not betray the dropped connective."""

import re

_LEADING = re.compile(r"""^(?:['’](?=\W))?(["“‘(\[]*)[\s,;:.!?*—–)\]”-]*(?<![-.](?=\d))""")
_ENDING = re.compile(r"""([.!?…]*)((?:["”’')\]]|(?<=["”’')\]])[.!?])*)$""")
_MARK = re.compile(r"""["“”()]""")
_FIRST_WORD = re.compile(r"\w+")
_LOOSE_ENDS = " ,;:—–-(“"


def as_sentence(text: str) -> str:
    """Give it a capital and a full stop, and take off the commas, quotation marks and brackets that a cut left."""
    text = " ".join(_without_unpaired_marks(text).split())
    text = _LEADING.sub(r"\1", text).rstrip(_LOOSE_ENDS)
    text = re.sub(r"(?<=[,;:]),", "", text)
    ending = _ENDING.search(text)
    if ending and not any(mark in ending[0] for mark in ".!?…"):
        body, closers = text[: ending.start()], ending[2]
        in_quotation = closers[:1] in ('"', "”") or body.endswith(",")
        text = f"{body.rstrip(_LOOSE_ENDS)}.{closers}" if in_quotation else f"{text}."
    if (word := _FIRST_WORD.search(text)) and word[0].islower():
        text = text[: word.start()] + word[0][0].upper() + text[word.start() + 1 :]
    return text


def _without_unpaired_marks(text: str) -> str:
    waiting: dict[bool, list[int]] = {True: [], False: []}
    unpaired = set()
    for mark in _MARK.finditer(text):
        at, opened = mark.start(), waiting[mark[0] in "()"]
        before, after = text[at - 1 : at].strip(" \t\r\n([—"), text[at + 1 : at + 2].strip()
        if mark[0] in "(“" or (mark[0] == '"' and not before and (after or not opened)):
            opened.append(at)
        elif opened:
            opened.pop()
        else:
            unpaired.add(at)
    unpaired.update(*waiting.values())
    return "".join(character for at, character in enumerate(text) if at not in unpaired) if unpaired else text
