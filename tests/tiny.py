"""Tiny random encoders and made-up pairs, so that most tests need no download."""

import json
import random

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

CUES = {"Comparison": "unlike", "Contingency": "hence", "Expansion": "namely", "Temporal": "afterwards"}
FILLER = ["the", "a", "mill", "ferry", "baker", "sold", "mended", "green", "barge", "river", "early", "late"]
WORDS = [*CUES.values(), *FILLER, "##s", "##man", ".", ",", "[", "]", "sep"]
SHAPES = ("bert", "roberta", "distilbert")
PAIRS = [
    ("the baker sold a barge", "hence the mill"),
    ("river", "a green ferry mended the mills early , late ."),
    ("the ferryman mended a green barge early .", "unlike"),
    ("zzz qqq", "xxx"),
]


def save_encoder(shape, folder, seed=0, masked=False):
    """RoBERTa doubles its separator and pads with 1; only BERT has token types. `masked` adds a mask and its head."""
    cls, pad, sep, unk = (
        ("<s>", "<pad>", "</s>", "<unk>") if shape == "roberta" else ("[CLS]", "[PAD]", "[SEP]", "[UNK]")
    )
    special = [cls, pad, sep, unk] if shape == "roberta" else [pad, unk, cls, sep]
    vocabulary = {word: index for index, word in enumerate(special + WORDS + ["[MASK]"] * masked)}
    backend = Tokenizer(models.WordPiece(vocabulary, unk_token=unk))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    processor = processors.RobertaProcessing if shape == "roberta" else processors.BertProcessing
    backend.post_processor = processor((sep, vocabulary[sep]), (cls, vocabulary[cls]))
    inputs = ["input_ids", *(["token_type_ids"] if shape == "bert" else []), "attention_mask"]
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        cls_token=cls,
        pad_token=pad,
        sep_token=sep,
        unk_token=unk,
        model_input_names=inputs,
        mask_token="[MASK]" if masked else None,
    ).save_pretrained(folder)

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 48}
    sizes |= {"hidden_dim": 32} if shape == "distilbert" else {"intermediate_size": 32}
    config = transformers.AutoConfig.for_model(shape, vocab_size=len(vocabulary), initializer_range=0.3, **sizes)
    torch.manual_seed(seed)
    (transformers.AutoModelForMaskedLM if masked else transformers.AutoModel).from_config(config).save_pretrained(
        folder
    )
    return str(folder)


def save_word_vectors(path, size=6):
    rng = random.Random(0)
    path.write_text("".join(f"{word} {' '.join(f'{rng.gauss(0, 1):.3f}' for _ in range(size))}\n" for word in WORDS))
    return str(path)


def make_rows(count, seed, flipped=0.0):
    """Pairs whose second argument holds a word that tells the label, unless the label was flipped."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        label = rng.choices(list(CUES), weights=(1, 2, 3, 1))[0] if number >= 4 else list(CUES)[number]
        arg1, arg2 = " ".join(rng.choices(FILLER, k=rng.randint(5, 9))), f"{CUES[label]} {rng.choice(FILLER)}"
        if rng.random() < flipped:
            label = rng.choice([other for other in CUES if other != label])
        rows.append({"id": f"{seed}-{number}", "arg1": arg1, "arg2": arg2, "label": label})
    return rows


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_data(folder):
    for seed, (split, count) in enumerate({"train": 96, "dev": 40, "test": 40}.items()):
        write_rows(folder / f"{split}.jsonl", make_rows(count, seed))
    return folder


def encode(tokenizer, pairs, **settings):
    return tokenizer(*map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt", **settings)
