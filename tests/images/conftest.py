import pytest


@pytest.fixture(autouse=True, scope="module")
def every_buffer_is_guarded(guarded_memory):
    pass
