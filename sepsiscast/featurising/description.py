"""What a feature is about, for ablations and explanations."""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    group: str
    variables: tuple[str, ...]  # Those that it is computed from, which share its contribution equally.
    is_measuring: bool  # Whether it tells when they were measured, rather than what they were.
