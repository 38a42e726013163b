"""Fit the model with which `idrr annotate` finds explicit relations, on GDTB's training split.

python -m benchmarks.fit_connectives GDTB SENTENCES

SENTENCES is as for `benchmarks.extraction`.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.gdtb_documents import Document, GoldPair, gold_pairs, read_documents, read_relations
from dataset_scripts.records import Relation
from dataset_scripts.storage import write_json
from idrr.annotation.connectives import TYPICAL_SENSES, candidates
from idrr.annotation.explicit import FITTED_FILE, ExplicitModel

CREDIT = (
    "Fitted on the training split of GDTB (Liu et al. 2024), on the GUM corpus (Zeldes 2017). Its annotations are "
    "under CC BY 4.0 (creativecommons.org/licenses/by/4.0); LICENSE.txt at github.com/amir-zeldes/gum names the "
    "annotators. This file holds weights and shares derived from them, and none of the corpus's text."
)
# Both were chosen by cross-validation over the training documents.
INVERSE_PENALTY, THRESHOLD_LOGIT = 0.5, -0.5
_WEIGHT_WITHIN_SENTENCES = 0.1


def examples(document: Document, pair: GoldPair) -> Iterator[tuple[list[str], bool]]:
    """The features of each candidate in the second sentence, and whether it links the two."""
    explicit = [relation for relation in pair.relations if relation.type == "Explicit"]
    linking = {token for relation in explicit for token in document.tokens_of(relation)[0]}
    for candidate in candidates(document.text[pair.second.start : pair.second.end]):
        links = document.tokens.get(pair.second.start + candidate.start) in linking
        # A few relations name their connective but give no span for it.
        if linking or not explicit:
            yield candidate.features, links


def sense_shares(relations: Iterable[Relation]) -> dict[str, dict[str, float]]:
    """Each connective starts with two uses in its typical sense, which decides for those that the corpus lacks."""
    counts: dict[str, Counter] = defaultdict(Counter)
    for relation in relations:
        if relation.type == "Explicit" and "." in relation.senses[0]:
            sense = ".".join(relation.senses[0].split(".")[:2])
            counts[relation.connective.lower()][sense] += _WEIGHT_WITHIN_SENTENCES if relation.scope == "within" else 1
    shares = {}
    for connective, typical in sorted(TYPICAL_SENSES.items()):
        count = counts[connective] + Counter({typical: 2})
        # A little is kept back for senses not yet seen, so that a rare connective is never certain.
        shares[connective] = {sense: round(n / (count.total() + 0.2), 3) for sense, n in count.most_common(4)}
    return shares


def fit(rows: list[tuple[list[str], bool]], relations: Iterable[Relation]) -> ExplicitModel:
    vectorizer = CountVectorizer(analyzer=list, min_df=2)
    features = vectorizer.fit_transform(features for features, _ in rows)
    regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(features, [links for _, links in rows])
    weights = zip(vectorizer.get_feature_names_out(), regression.coef_[0].round(2).tolist(), strict=True)
    bias = round(float(regression.intercept_[0]) - THRESHOLD_LOGIT, 2)
    return ExplicitModel(
        {name: weight for name, weight in weights if abs(weight) > 0.02}, bias, sense_shares(relations)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gdtb", type=Path)
    parser.add_argument("sentences", type=Path)
    flags = parser.parse_args()
    relations = read_relations(flags.gdtb, "train")
    rows = [
        row
        for name, document in read_documents(flags.gdtb, flags.sentences, relations)
        for pair in gold_pairs(document, relations[name])
        for row in examples(document, pair)
    ]
    model = fit(rows, (relation for held in relations.values() for relation in held))
    write_json(FITTED_FILE, {"credit": CREDIT, **asdict(model)})
    print(f"Fitted {len(model.weights):,} weights to {len(rows):,} candidates, and wrote {FITTED_FILE}.")


if __name__ == "__main__":
    main()
