# The shipped model's recipe without the genres whose text is, or may be, for non-commercial use only.
# GUM's LICENSE.txt says so of the first six, and does not list the last two. See docs/default-model.md.
extends: ipal_best
data: gdtb
exclude_genres: [essay, fiction, letter, podcast, reddit, whow, conversation, textbook]
encoder: FacebookAI/roberta-base
encoder_revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
detect_no_relation: true
