"""What a card says of the corpus that its model was trained on."""

from typing import NamedTuple


class CorpusNote(NamedTuple):
    id: str
    name: str
    terms: str
    language: str | None = None
    citations: tuple[str, ...] = ()


UNKNOWN_CORPUS = CorpusNote(
    "unspecified",
    "a corpus that this card does not name",
    "Its licence is not recorded here, and may restrict the use of this model. Ask the model's publisher.",
)

CORPORA = {
    "sample": CorpusNote(
        "idrr-sample",
        "the sample of idrr",
        "Its 440 pairs are model-written and model-labelled, and are under the MIT licence. "
        "They are no benchmark, so the scores say little about real text.",
        "en",
    ),
    "gdtb": CorpusNote(
        "gdtb",
        "GDTB",
        "Its annotations are under CC BY 4.0. The licences of its texts vary, and some allow non-commercial use only. "
        "`LICENSE.txt` at github.com/amir-zeldes/gum lists them, and names the annotators.",
        "en",
        ("GDTB: Liu et al. (2024), on the GUM corpus of Zeldes (2017).",),
    ),
    "ldc": CorpusNote(
        "pdtb",
        "the Penn Discourse Treebank, or data in its formats",
        "The Linguistic Data Consortium licenses that corpus, and its terms may restrict sharing and using this model.",
    ),
    "ted-mdb": CorpusNote(
        "ted-mdb", "TED-MDB", "It is under CC BY 4.0.", citations=("TED-MDB: Zeyrek et al. (2019).",)
    ),
    "disrpt": CorpusNote(
        "disrpt",
        "a corpus in the format of the DISRPT shared tasks",
        "The licence of its source corpus applies, and may restrict the use of this model.",
    ),
    "own": UNKNOWN_CORPUS._replace(name="its publisher's own data"),
}
