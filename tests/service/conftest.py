import pytest

from tests.service.feed import Bench, at, between_well_and_ill


@pytest.fixture(scope="session")
def keen(model):
    return between_well_and_ill(model)


@pytest.fixture
def bench(tmp_path, keen):
    """With the stay "a", just admitted."""
    bench = Bench(tmp_path / "ward.db")
    bench.start(keen).put_stay("a", {"admitted": at(0), "subject": "p"})
    yield bench
    bench.stop()
