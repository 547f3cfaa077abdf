import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_thread_of_arithmetic():
    """On matrices this small, the threads of the linear algebra library mostly wait for each other."""
    with threadpool_limits(1):
        yield
