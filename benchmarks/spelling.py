"""Whether a model gives the same labels to GDTB's pre-tokenised arguments and to other spellings of them.

python -m benchmarks.spelling GDTB SENTENCES [--split dev] [--model RUN]

SENTENCES is as for `benchmarks.extraction`.
"""

import re
from itertools import groupby

from benchmarks.gdtb_documents import Document, Tokens, model_parser, read_documents, read_relations
from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.tasks import Task
from idrr import Predictor
from idrr.tokenization import Pair, tokenize_pairs

_TASK = Task("4way", TOP_LEVEL)


def as_written(document: Document, tokens: Tokens) -> str:
    def belongs(at: int) -> bool:
        return document.tokens.get(at) in tokens

    places = [at for at, token in document.tokens.items() if token in tokens]
    runs = groupby(range(min(places), max(places) + 1), belongs)
    return " ".join("".join(document.text[at] for at in run) for inside, run in runs if inside)


def other_quotes_and_stop(text: str) -> str:
    swapped = text.translate(str.maketrans("\"'“”‘’", "”’\"\"''"))
    return swapped.removesuffix(".") if text.endswith(".") else re.sub(r"(?<=\w)$", ".", swapped)


def main() -> None:
    flags = model_parser(__doc__).parse_args()

    relations = read_relations(flags.gdtb, flags.split)
    pretokenised: list[Pair] = []
    natural: list[Pair] = []
    for name, document in read_documents(flags.gdtb, flags.sentences, relations):
        for relation in relations[name]:
            if relation.type == "Implicit" and _TASK.gold_labels(relation):
                _, first, second = document.tokens_of(relation)
                pretokenised.append((relation.arg1, relation.arg2))
                natural.append((as_written(document, first), as_written(document, second)))
    changed = [(other_quotes_and_stop(arg1), other_quotes_and_stop(arg2)) for arg1, arg2 in natural]

    predictor = Predictor.from_pretrained(flags.model)

    def readings(pairs: list[Pair]) -> tuple[list, list, list]:
        return pairs, tokenize_pairs(predictor.tokenizer, pairs), [each.label for each in predictor.predict(pairs)]

    reference = readings(pretokenised)
    print(
        f"| Against {len(natural)} pre-tokenised pairs | Same text | Same token ids | Same label |\n|---|---|---|---|"
    )
    for name, pairs in (("As written", natural), ("With other quotation marks and final full stops", changed)):
        shares = (
            sum(a == b for a, b in zip(ours, theirs, strict=True)) / len(pairs)
            for ours, theirs in zip(readings(pairs), reference, strict=True)
        )
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
