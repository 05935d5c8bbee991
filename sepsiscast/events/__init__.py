"""Timestamped events, as a hospital keeps them, to labelled hours."""
