"""Whether a connective that reaches out of its sentence means the sentence just before."""

import re
from collections.abc import Iterator, Sequence

from dataset_scripts.mining.connectives import word_set
from dataset_scripts.mining.sentences import Text, split_sentences

NO_SENTENCE_BEFORE = "no sentence before it in the paragraph"
FURTHER_BACK = "Arg1 may lie further back"

_NEWS_PARAGRAPH_CHARACTERS = range(80, 1_500)
_LONGEST_ASIDE = 5
_ENDS_SENTENCE = re.compile(r"""[.!?…;:][\s"”’')\]]*(?:\[[^\[\]]{1,12}\]\s*)*$""")
_HESITATION = re.compile(
    r"\b(?:(?:[Uu][hm]|[Yy]eah)\b|[Yy]ou know,|I mean,|(?:, l|L)ike,|(I|it's|we|the|and|that's)[ ,—–-]+\1\b)"
)
_STEM = re.compile(r"\b([a-z]{4,5})[a-z]*")
_FUNCTION_WORDS = word_set("that this with have they their there from which were will")


def with_context(paragraph: Text, before: Text | None) -> Iterator[tuple[Text, Sequence[Text]]]:
    """Each sentence of a paragraph, with up to two that came before it.

    At the start of a paragraph a connective looks back to the whole of the last one, which will do only if that is a
    single sentence, as in newswire.
    """
    context: list[Text] = []
    if before and len(before.text) in _NEWS_PARAGRAPH_CHARACTERS:
        only, *others = split_sentences(before)
        context = [] if others or only.text[0] in "\"“‘'" else [only]
    own: list[Text] = []
    for sentence in split_sentences(paragraph):
        yield sentence, own or context
        own = [*own[-1:], sentence]


def reason_to_doubt(connective: str, sentence: Text, context: Sequence[Text]) -> str | None:
    if not context or not _ENDS_SENTENCE.search(context[-1].text[-80:]):
        return NO_SENTENCE_BEFORE
    # An opening "so" starts a topic or sums up a passage, and so does any connective in hesitant speech.
    if connective == "so" or _HESITATION.search(f"{context[-1].text} {sentence.text}"):
        return FURTHER_BACK
    stems = _stems(sentence)
    *earlier, shared = (len(stems & _stems(each)) for each in context)
    if earlier and (len(context[-1].text.split()) <= _LONGEST_ASIDE or (earlier[0] and not shared)):
        return FURTHER_BACK
    return None


def _stems(sentence: Text) -> set[str]:
    return set(_STEM.findall(sentence.text.lower())) - _FUNCTION_WORDS
