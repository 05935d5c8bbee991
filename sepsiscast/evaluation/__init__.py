"""Judging predictions: the official scores, intervals, alarm statistics, baselines and stress tests."""
