"""A script for an environment without our packages. It loads the models of JOB, and writes what they gave to ANSWERS.

Usage: load_without_idrr.py JOB ANSWERS
"""

import contextlib
import importlib.util
import io
import json
import sys
from pathlib import Path


def logits_of(name, auto_class, pairs):
    model = auto_class.from_pretrained(name, trust_remote_code=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=True)
    inputs = tokenizer(*map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt")
    for part in (model, tokenizer):
        part.save_pretrained(Path("saved-again", name))
    return model(**inputs).logits.tolist()


def answers_of(name, pairs):
    try:
        refusal = repr(transformers.AutoModel.from_pretrained(name))
    except ValueError as error:
        refusal = str(error)
    classify = transformers.pipeline("text-classification", name, trust_remote_code=True, top_k=None, device="cpu")
    return {
        "refusal": refusal,
        "pipeline": classify([{"text": arg1, "text_pair": arg2} for arg1, arg2 in pairs]),
        "logits": [
            logits_of(name, transformers.AutoModel, pairs),
            logits_of(name, transformers.AutoModelForSequenceClassification, pairs),
            logits_of(f"saved-again/{name}", transformers.AutoModel, pairs),
        ],
    }


def output_of(folder, code):
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return printed.getvalue()


if __name__ == "__main__":
    assert not any(map(importlib.util.find_spec, ("idrr", "modeling_sde", "modeling_ipal", "dataset_scripts")))
    sys.modules |= dict.fromkeys(("accelerate", "datasets", "evaluate", "sklearn"))  # As if these were absent too.
    import transformers

    job = json.loads(Path(sys.argv[1]).read_text())
    answers = {name: answers_of(name, job["pairs"]) for name in job["names"]}
    answers["printed"] = [output_of(folder, code) for folder, code in job["code"]]
    Path(sys.argv[2]).write_text(json.dumps(answers))
