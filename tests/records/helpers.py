import numpy as np
import pytest

from sepsiscast import Mapping, SepsiscastError
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.loading.trial import with_settings
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers

COUNTING = Needs(counts_measurements=True)


def read(source, needs=NO_NEEDS, mapping=None, **settings):
    sources = source if isinstance(source, list) else [source]
    return load_cohort(sources, mapping or Mapping(**settings), Workers(1), need_labels=False, needs=needs)


def refusal_of(source, match, needs=NO_NEEDS, **settings):
    with pytest.raises(SepsiscastError, match=match) as caught:
        read(source, needs, **settings)
    assert "--" not in str(caught.value)
    return caught.value


def following(advice, source):
    """Read with the remedy that an error holds to be likely."""
    return read(source, mapping=with_settings(Mapping(), [each for each in advice.settings if each.likely]))


def assert_same(cohort, other, **tolerance):
    np.testing.assert_allclose(cohort.values, other.values, **{"rtol": 0} | tolerance)
    np.testing.assert_array_equal(cohort.offsets, other.offsets)
    np.testing.assert_array_equal(cohort.onsets, other.onsets)


def written(folder, text, name="p.psv"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name
