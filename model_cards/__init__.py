"""The card that a run's folder carries."""

from model_cards.rendering import render_card

__all__ = ["render_card"]
