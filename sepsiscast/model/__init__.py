"""A fitted model: its forest, its calibration, and its file."""
