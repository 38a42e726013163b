import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from idrr.spelling import with_one_spelling


@pytest.fixture(scope="module")
def spell(tmp_path_factory):
    """Through a saved byte-level tokenizer, to which every space matters."""
    backend = Tokenizer(models.BPE({byte: n for n, byte in enumerate(pre_tokenizers.ByteLevel.alphabet())}, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    folder = tmp_path_factory.mktemp("tokenizer")
    with_one_spelling(PreTrainedTokenizerFast(tokenizer_object=backend)).save_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    return lambda text: tokenizer.decode(tokenizer(text)["input_ids"]).removeprefix(" ")


@pytest.mark.parametrize(
    ("pretokenised", "natural", "spelled"),
    [
        ("The ferry wo n't sail , I 'm told .", "The ferry won’t sail, I’m told", "The ferry won't sail, I'm told"),
        ('" We can not stay . "', "“We cannot stay.”", '" We cannot stay "'),
        ("It is `` fresh '' .", "It is ‘fresh’.", 'It is " fresh "'),
        ("A well - kept mill ( U.S. ) -- sold", "A well-kept  mill\n(U.S.)—sold", "A well-kept mill (U.S.) — sold"),
        ("In 1918 , 20 cost $ 1,500.25 ...", "In 1918, 20 cost $1,500.25…", "In 1918, 20 cost $1,500.25"),
        ("Is it gon na freeze ?", " Is it gonna freeze? ", "Is it gonna freeze?"),
    ],
)
def test_both_spellings_become_a_readable_one(spell, pretokenised, natural, spelled):
    assert spell(pretokenised) == spell(natural) == spelled


@given(st.data(), st.lists(st.sampled_from(["mill", "Café", "12", "s", *"\"'’“,.;:?()-%$/"]), min_size=1, max_size=12))
def test_spaces_beside_marks_and_a_final_full_stop_change_nothing(spell, data, tokens):
    text = "So"
    for token in tokens:
        between_words = text[-1].isalnum() and token[0].isalnum()
        text += data.draw(st.sampled_from([" ", "\t\n"] + [""] * (not between_words))) + token
    assert spell(text) == spell(" ".join(["So", *tokens])) == spell(f"{text}.")


def test_words_case_and_other_endings_still_matter(spell):
    assert len({spell(text) for text in ("a part", "apart", "Apart", "apart?", "apart,")}) == 5
