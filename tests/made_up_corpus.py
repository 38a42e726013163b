"""A made-up corpus shaped like PDTB, of any size, and writers of it in every corpus format.

documents = make_corpus(1000)
path = WRITERS["pipe"](documents, folder)
"""

import csv
import json
import random
from dataclasses import dataclass, field
from itertools import count

SENSES = (
    *("Comparison.Concession", "Comparison.Contrast", "Contingency.Cause.Reason", "Contingency.Cause.Result"),
    *("Expansion.Conjunction", "Expansion.Instantiation", "Expansion.Restatement", "Temporal.Synchrony"),
    *("Contingency.Pragmatic cause.Justification", "Expansion.List", "Temporal.Asynchronous.Precedence"),
    "Expansion.Alternative.Chosen alternative",
)
# The types of PDTB 2.0, which every format can hold. Add AltLexC and Hypophora for standoff.
TYPES = ("Implicit", "Explicit", "Implicit", "AltLex", "Explicit", "EntRel", "Implicit", "NoRel")
# No argument holds these, so that a test can see one leak.
IMPLICIT_CONNECTIVES = ("accordingly", "in other words", "meanwhile")
RELS_HEADER = (
    "doc unit1_toks unit2_toks unit1_txt unit2_txt u1_raw u2_raw s1_toks s2_toks unit1_sent unit2_sent "
    "dir rel_type orig_label label"
)
RELS_COLUMNS = RELS_HEADER.split()
_VOCABULARY = """the a mill ferry orchard baker tailor ledger lantern barge harvest café sold bought mended counted
painted early late quietly twice green narrow heavy 12 40% "fresh" mayor's north, river"""
_WORDS = _VOCABULARY.split()


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    index: int
    sentence: int


@dataclass(slots=True)
class MadeUpRelation:
    type: str
    arg1: list[Token]
    arg2: list[Token]
    signal: list[Token]
    connective: str
    senses: tuple[str, ...]


@dataclass(slots=True)
class Document:
    section: int
    number: int
    text: str = ".START \n\n"
    sentences: list[list[Token]] = field(default_factory=list)
    relations: list[MadeUpRelation] = field(default_factory=list)

    @property
    def name(self):
        return f"wsj_{self.section:02}{self.number:02}"

    def add_sentence(self, words):
        first_index = self.sentences[-1][-1].index + 1 if self.sentences else 0
        tokens = []
        for index, word in enumerate(words, start=first_index):
            tokens.append(Token(word, len(self.text), index, len(self.sentences)))
            self.text += word + " "
        self.text = self.text[:-1] + ".\n"
        self.sentences.append(tokens)
        return tokens


def make_corpus(size, seed=0, types=TYPES):
    """Documents that hold `size` relations in all. From 25 relations on, every section from 0 to 24 has some."""
    rng = random.Random(seed)
    document_count = min(size, 25 * min(100, max(1, size // 400)))
    documents = sorted((Document(n % 25, n // 25) for n in range(document_count)), key=lambda document: document.name)
    for number in range(size):
        # Shifting by the round keeps a document from getting one type only.
        turn, place = divmod(number, document_count)
        _add_relation(documents[place], types[(turn + place) % len(types)], rng)
    return documents


def _add_relation(document, relation_type, rng):
    def sentence():
        return document.add_sentence(rng.choices(_WORDS, k=rng.randint(12, 22)))

    previous = document.sentences[-1] if document.sentences else sentence()
    current = sentence()
    arg1, arg2 = (current[:5], current[5:]) if rng.random() < 0.3 else (previous, current)
    if rng.random() < 0.2:
        arg1 = arg1[:2] + arg1[4:]
    signal = arg2[:1] if relation_type in ("Explicit", "AltLex", "AltLexC") else []
    if relation_type == "Explicit":
        arg2 = arg2[1:]
    connective = rng.choice(IMPLICIT_CONNECTIVES) if relation_type == "Implicit" else text_of(signal)
    senses = tuple(rng.sample(SENSES, 2 if rng.random() < 0.2 else 1)) if connective else ()
    document.relations.append(MadeUpRelation(relation_type, arg1, arg2, signal, connective, senses))


def text_of(tokens):
    return " ".join(token.text for token in tokens)


def _runs(tokens):
    breaks = [n for n in range(1, len(tokens)) if tokens[n].index != tokens[n - 1].index + 1]
    return [tokens[start:end] for start, end in zip([0, *breaks], [*breaks, None], strict=True)] if tokens else []


def _offsets(tokens):
    return [[run[0].start, run[-1].start + len(run[-1].text)] for run in _runs(tokens)]


def _spans(tokens):
    return ";".join(f"{start}..{end}" for start, end in _offsets(tokens))


def _selection(tokens):
    return [_spans(tokens), ";".join(f"{run[0].sentence},{n}" for n, run in enumerate(_runs(tokens))), text_of(tokens)]


def _write(path, lines, encoding="latin-1"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))


def _row(width, cells):
    """`cells` maps a position to the values that start there."""
    row = [""] * width
    for position, values in cells.items():
        row[position : position + len(values)] = values
    return row


def _pdtb_block(relation):
    def selection(tokens):
        spans, gorn, text = _selection(tokens)
        return [spans, gorn, "#### Text ####", *text.split(" ", 1), "#" * 14]

    features = ["#### Features ####", "Ot, Comm, Null, Null", "0..6", "0", "#### Text ####", "he said", "#" * 14]
    lines = ["_" * 56, f"____{relation.type}____"]
    lines += selection(relation.signal) if relation.signal else [relation.arg2[0].start, relation.arg2[0].sentence]
    if relation.senses:
        senses = relation.senses if relation.type == "AltLex" else (relation.connective, *relation.senses)
        lines += [*features, ", ".join(senses), "____Sup1____", *selection(relation.arg2[:2])]
    for name, tokens in (("Arg1", relation.arg1), ("Arg2", relation.arg2)):
        lines += [f"____{name}____", *selection(tokens), *(features if relation.senses else [])]
    return [*lines, "_" * 56]


def write_pdtb(documents, folder):
    for document in documents:
        lines = [line for relation in document.relations for line in _pdtb_block(relation)]
        _write(folder / f"{document.section:02}" / f"{document.name}.pdtb", lines)
    return folder


def _pdtb2_cells(relation, signal, head, arg1, arg2):
    return {
        0: [relation.type],
        signal: [text_of(relation.signal)],
        head: [relation.connective * (relation.type == name) for name in ("Explicit", "Implicit")],
        head + 3: relation.senses,
        arg1: _selection(relation.arg1),
        arg2: _selection(relation.arg2),
    }


def write_pipe(documents, folder):
    for document in documents:
        place = {1: [f"{document.section:02}", f"{document.number:02}"]}
        rows = (_row(48, place | _pdtb2_cells(relation, 5, 8, 22, 32)) for relation in document.relations)
        _write(folder / f"{document.section:02}" / f"{document.name}.pipe", map("|".join, rows))
    return folder


def write_pdtb2csv(documents, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "pdtb2.csv").open("w", encoding="latin-1", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(_row(57, {0: ["Relation", "Section", "FileNumber"], 12: ["ConnHeadSemClass1"]}))
        for document in documents:
            for relation in document.relations:
                cells = _pdtb2_cells(relation, 6, 9, 24, 36)
                for position in (24, 36):
                    cells[position].insert(2, "(S\n  (NP tree))")
                writer.writerow(_row(57, cells | {1: [document.section, document.number]}))
    return folder / "pdtb2.csv"


def write_standoff(documents, folder):
    for document in documents:
        rows = []
        for relation in document.relations:
            connective = relation.connective if relation.type in ("Implicit", "Explicit") else ""
            cells = {0: [relation.type, _spans(relation.signal)], 7: [connective, *relation.senses]}
            rows.append("|".join(_row(34, cells | {14: [_spans(relation.arg1)], 20: [_spans(relation.arg2)]})))
        _write(folder / "gold" / f"{document.section:02}" / document.name, rows)
        _write(folder / "raw" / f"{document.section:02}" / document.name, [document.text])
    return folder


def split_of(document):
    """The split of the formats that name one."""
    return {22: "dev", 23: "test"}.get(document.section, "train")


def _rels_row(document, relation):
    def ranges(tokens):
        return ",".join(f"{run[0].index + 1}-{run[-1].index + 1}" for run in _runs(tokens))

    units = relation.arg1, (relation.signal if relation.type == "Explicit" else []) + relation.arg2
    texts = [" <*> ".join(map(text_of, _runs(unit))) for unit in units]
    sentences = [document.sentences[unit[0].sentence] for unit in units]
    direction = "1>2" if relation.senses[0].endswith("Result") else "1<2"
    labels = ";".join(relation.senses).lower(), ".".join(relation.senses[0].lower().split(".")[:2])
    positions = [*map(ranges, units), *texts, *texts, *map(ranges, sentences), *map(text_of, sentences)]
    return [document.name, *positions, direction, relation.type.lower(), *labels]


def write_rels(documents, folder, columns=RELS_COLUMNS):
    """Like DISRPT, leave out the relations that have no sense."""
    kept = [RELS_COLUMNS.index(column) for column in columns]
    files = {}
    for document in documents:
        lines = files.setdefault(split_of(document), ["\t".join(columns)])
        for row in (_rels_row(document, relation) for relation in document.relations if relation.senses):
            lines.append("\t".join(row[index] for index in kept))
    for split, lines in files.items():
        _write(folder / f"eng.pdtb.madeup_{split}.rels", lines, "utf-8")
    return folder


def _conll_span(tokens, text):
    addresses = [[token.start, token.start + len(token.text), token.index, token.sentence, 0] for token in tokens]
    return {"CharacterSpanList": _offsets(tokens), "RawText": text, "TokenList": addresses}


def write_conll(documents, folder):
    """Like CoNLL, leave out NoRel and give EntRel as a sense."""
    files, numbers = {}, count()
    for document in documents:
        for relation in (relation for relation in document.relations if relation.type != "NoRel"):
            record = {
                "Arg1": _conll_span(relation.arg1, text_of(relation.arg1)),
                "Arg2": _conll_span(relation.arg2, text_of(relation.arg2)),
                "Connective": _conll_span(relation.signal, relation.connective),
                "DocID": document.name,
                "ID": next(numbers),
                "Sense": relation.senses or [relation.type],
                "Type": relation.type,
            }
            files.setdefault(split_of(document), []).append(json.dumps(record))
    for split, lines in files.items():
        _write(folder / f"conll16st-en-{split}" / "relations.json", lines, "utf-8")
    return folder


# By the name of the format. Each takes the documents and a folder, and returns the path to read.
WRITERS = {
    "standoff": write_standoff,
    "pdtb": write_pdtb,
    "pipe": write_pipe,
    "pdtb2csv": write_pdtb2csv,
    "disrpt": write_rels,
    "conll": write_conll,
}
