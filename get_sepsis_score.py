"""The two functions that the organisers' driver imports."""

from sepsiscast.scoring.challenge import get_sepsis_score, load_sepsis_model

__all__ = ["get_sepsis_score", "load_sepsis_model"]
