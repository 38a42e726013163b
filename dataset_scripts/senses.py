"""The PDTB sense inventories, and one spelling for each sense."""

import re
from functools import lru_cache

TOP_LEVEL = ("Comparison", "Contingency", "Expansion", "Temporal")

LEVEL2_PDTB2 = (
    "Comparison.Concession",
    "Comparison.Contrast",
    "Contingency.Cause",
    "Contingency.Pragmatic cause",
    "Expansion.Alternative",
    "Expansion.Conjunction",
    "Expansion.Instantiation",
    "Expansion.List",
    "Expansion.Restatement",
    "Temporal.Asynchronous",
    "Temporal.Synchrony",
)

LEVEL2_PDTB3 = (
    "Comparison.Concession",
    "Comparison.Contrast",
    "Contingency.Cause",
    "Contingency.Cause+Belief",
    "Contingency.Condition",
    "Contingency.Purpose",
    "Expansion.Conjunction",
    "Expansion.Equivalence",
    "Expansion.Instantiation",
    "Expansion.Level-of-detail",
    "Expansion.Manner",
    "Expansion.Substitution",
    "Temporal.Asynchronous",
    "Temporal.Synchronous",
)

_GLOSS = re.compile(r"\([^()]*\)")
_WORD_BREAK = re.compile(r"[\s_-]+")

_TOP_LEVEL_SPELLINGS = {name.lower(): name for name in TOP_LEVEL} | {"cmparison": "Comparison"}

# Relation types that some corpora write where the sense goes.
_TYPE_SPELLINGS = {
    "entrel": "EntRel",
    "norel": "NoRel",
    "hypophora": "Hypophora",
    "q/a": "Hypophora",
    "q\\a": "Hypophora",
}

# Every other name is its words joined by hyphens, with a capital first letter.
_IRREGULAR_NAMES = {
    "pragmatic-cause": "Pragmatic cause",
    "pragmatic-concession": "Pragmatic concession",
    "pragmatic-condition": "Pragmatic condition",
    "pragmatic-contrast": "Pragmatic contrast",
    "chosen-alternative": "Chosen alternative",
    "factual-past": "Factual past",
    "factual-present": "Factual present",
    "unreal-past": "Unreal past",
    "unreal-present": "Unreal present",
    "implicit-assertion": "Implicit assertion",
    "arg1-as-condition": "Arg1-as-cond",
    "arg2-as-condition": "Arg2-as-cond",
    "arg1-as-negcond": "Arg1-as-negCond",
    "arg2-as-negcond": "Arg2-as-negCond",
    "arg1-as-except": "Arg1-as-excpt",
    "arg2-as-except": "Arg2-as-excpt",
    "negresult": "NegResult",
    "speechact": "SpeechAct",
    "speech-act": "SpeechAct",
}


@lru_cache(maxsize=4096)
def canonical_sense(text: str) -> str:
    """Spell a dotted sense one way, whatever the corpus wrote. Text that is no PDTB sense is only stripped."""
    folded = text.lower()
    if "(hypophora)" in folded:
        return "Hypophora"
    top, *levels = (level.strip() for level in _GLOSS.sub("", folded).split("."))
    if top in _TYPE_SPELLINGS and not levels:
        return _TYPE_SPELLINGS[top]
    if top not in _TOP_LEVEL_SPELLINGS:
        return text.strip()
    parts = [[_spell(name) for name in level.split("+")] for level in levels]
    # +Belief and +SpeechAct make a level-2 sense of their own, on whichever level the corpus wrote them.
    features = list(dict.fromkeys(feature for part in parts for feature in part[1:] if feature))
    return ".".join([_TOP_LEVEL_SPELLINGS[top], *("+".join([part[0], *features]) for part in parts if part[0])])


def _spell(name: str) -> str:
    hyphenated = _WORD_BREAK.sub("-", name).strip("-")
    return _IRREGULAR_NAMES.get(hyphenated) or hyphenated.capitalize()
