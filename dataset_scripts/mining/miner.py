"""From a passage to labelled rows, and a count of all that gave none."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from dataset_scripts.mining.cuts import BETWEEN
from dataset_scripts.mining.extraction import extract_pairs
from dataset_scripts.mining.labeller import Labeller
from dataset_scripts.mining.overlap import HeldOutText
from dataset_scripts.mining.passages import Passage
from dataset_scripts.pool import EQUAL_ARGUMENTS, text_key

UNKNOWN_CONNECTIVE = "connective unknown to the labeller"


@dataclass
class Findings:
    rows: list[tuple[bytes, dict[str, Any]]] = field(default_factory=list)
    """Each after a digest that its duplicates share."""
    dropped: Counter[str] = field(default_factory=Counter)
    sentences: int = 0
    ends_file: bool = False
    damage: str | None = None


@dataclass(frozen=True)
class Miner:
    labeller: Labeller
    held_out: HeldOutText | None = None

    def mine(self, passage: Passage) -> Findings:
        findings = Findings(ends_file=passage.ends_file, damage=passage.damage)
        for sentence, context, doc in passage.sentences():
            findings.sentences += 1
            for pair in extract_pairs(sentence, context):
                if isinstance(pair, str):
                    findings.dropped[pair] += 1
                    continue
                first, second = text_key(pair.arg1), text_key(pair.arg2)
                reason = (
                    (EQUAL_ARGUMENTS if first == second else None)
                    or (self.held_out and self.held_out.reason_to_drop(pair.arg1, pair.arg2))
                    or (None if self.labeller.knows(pair.connective) else UNKNOWN_CONNECTIVE)
                )
                if reason:
                    findings.dropped[reason] += 1
                    continue
                sense, confidence = self.labeller.label(pair.connective, pair.position != BETWEEN, pair.arg1, pair.arg2)
                row = {
                    "arg1": pair.arg1,
                    "arg2": pair.arg2,
                    "label": sense,
                    "confidence": round(confidence, 4),
                    "connective": pair.connective,
                    "position": pair.position,
                    "doc": doc,
                    "source": f"{passage.file}:{sentence.line}",
                }
                findings.rows.append((hashlib.blake2b(f"{first}\n{second}".encode(), digest_size=16).digest(), row))
        return findings
