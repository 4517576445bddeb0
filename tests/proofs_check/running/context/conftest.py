import pytest


@pytest.fixture(autouse=True)
def in_this_process(without_workers):
    """The manuscripts here are many and small."""
