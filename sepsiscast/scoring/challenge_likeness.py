"""Whether some records are plainly not the challenge's, so that a model made for its leaderboard would mislead."""

from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.narrowing import load_sample
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE_CUT_OFF

_FEWEST_STAYS = 50
_MOST_PAST_CUT_OFF = 0.15


def why_not_the_challenges(data: Path, mapping: Mapping) -> str | None:
    """The reason, if there is one. Records that cannot be read give none: scoring them will say what is wrong."""
    try:
        sample = load_sample(data, mapping)
    except SepsiscastError:
        return None
    if sample.findings.filled:
        return "their gaps were filled"
    is_long = sample.last_hours[~sample.septic] > CHALLENGE_CUT_OFF
    if len(is_long) >= _FEWEST_STAYS and is_long.mean() > _MOST_PAST_CUT_OFF:
        return f"{is_long.mean():.0%} of the stays not labelled septic pass {CHALLENGE_CUT_OFF} hours"
    return None
