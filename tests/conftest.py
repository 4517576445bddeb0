import pytest


@pytest.fixture(scope="session", autouse=True)
def secret_of_its_own(tmp_path_factory):
    """The suite neither needs nor touches the secret that signs its user's caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
