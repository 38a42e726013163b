"""Readers of corpus formats. Each module has `recognises(file)` and `read(files)`, which gives plain records."""

from dataset_scripts.readers.formats import detect_format, read_relations

__all__ = ["detect_format", "read_relations"]
