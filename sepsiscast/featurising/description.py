"""What a feature is about, for choosing features and for explaining them."""

from typing import NamedTuple

from sepsiscast.schema.variables import CHALLENGE


class Feature(NamedTuple):
    name: str
    group: str
    variables: tuple[str, ...]  # Those that it is computed from, which share its contribution equally.
    is_measuring: bool  # Whether it tells when they were measured, rather than what they were.


def stem(variable: str) -> str:
    """How a variable's features start. Brackets keep a site's own "NEWS" apart from our feature of that name."""
    return variable if variable in CHALLENGE else f"[{variable}]"
