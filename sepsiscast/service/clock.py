"""The service's times: whole microseconds since 1970, in UTC."""

import time

import numpy as np

from sepsiscast.events.stamps import DAY_US, HOUR_US, SECOND_US

__all__ = ["DAY_US", "FAR", "HOUR_US", "MINUTE_US", "SECOND_US", "SKEW", "as_text", "as_texts", "now"]

MINUTE_US = 60 * SECOND_US
SKEW = 5 * MINUTE_US  # How far a sender's clock may be from ours.
STALE_HOURS = 2  # By default, a stay is stale when its newest measurement is older.
FAR = 1 << 62


def now() -> int:
    return time.time_ns() // 1000


def as_texts(moments: np.ndarray) -> list[str]:
    texts = np.datetime_as_string(moments.astype("datetime64[us]")).tolist()
    return [f"{text.removesuffix('.000000')}+00:00" for text in texts]


def as_text(moment: int) -> str:
    """
    >>> as_text(DAY_US + 90 * MINUTE_US)
    '1970-01-02T01:30:00+00:00'
    """
    return as_texts(np.array([moment]))[0]
