"""What more than one stage does with arrays."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

N = TypeVar("N", bound=np.integer[Any])


def distinct(numbers: NDArray[N]) -> NDArray[N]:
    """As `np.unique`, whose hashing is many times slower than a sort when most numbers differ."""
    ordered = np.sort(numbers)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
