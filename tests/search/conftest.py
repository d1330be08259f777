import pytest

from tests.support.searching import ENGINES, searching_stack


@pytest.fixture(params=ENGINES)
def searching(request):
    """A stack with search turned on, once for each engine."""
    with searching_stack(request.param) as stack:
        yield stack
