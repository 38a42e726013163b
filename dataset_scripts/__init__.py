"""Corpora, protocols and users' files. Importing this package loads no heavy library."""
