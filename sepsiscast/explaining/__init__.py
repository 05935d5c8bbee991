"""Reasons for one patient's risk."""
