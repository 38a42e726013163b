"""Choosing, between epochs, which rows of the pool to train on."""
