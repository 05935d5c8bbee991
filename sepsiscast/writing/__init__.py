"""Predictions and models on disk, and replacing outputs whole."""
