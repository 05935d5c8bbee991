"""The service's times: whole microseconds since 1970, in UTC."""

import time
from typing import Any

import numpy as np

from sepsiscast.events.times import DAY, HOUR, SECOND

__all__ = ["DAY", "FAR", "HOUR", "MINUTE", "SECOND", "SKEW", "as_text", "as_texts", "hour_containing", "now"]

MINUTE = 60 * SECOND
SKEW = 5 * MINUTE  # How far a sender's clock may be from ours.
FAR = 1 << 62


def now() -> int:
    return time.time_ns() // 1000


def hour_containing(since_admission: Any) -> Any:
    """The ICULOS, for a number or a Polars expression. An hour includes its end."""
    return -(-since_admission // HOUR)


def as_texts(moments: np.ndarray) -> list[str]:
    texts = np.datetime_as_string(moments.astype("datetime64[us]")).tolist()
    return [f"{text.removesuffix('.000000')}+00:00" for text in texts]


def as_text(moment: int) -> str:
    """
    >>> as_text(DAY + 90 * MINUTE)
    '1970-01-02T01:30:00+00:00'
    """
    return as_texts(np.array([moment]))[0]
