"""The systems, by the names that the benchmark takes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from paraloom_core.errors import ParaloomError, quoted
from paraloom_identify.features import MEASURES, Matrix, Overlaps
from paraloom_identify.threshold import BestThreshold

DEFAULT_SYSTEMS = [
    "always-yes",
    *(f"{measure}-{unit}" for unit in ("w1", "c2") for measure in MEASURES),
    *(f"svm-{kernel}-{units}" for units in ("c2", "c2w1", "c12w12") for kernel in ("linear", "rbf")),
]

_THRESHOLD = re.compile(f"({'|'.join(MEASURES)})-(w[12]|c[1-4])")
_SVM = re.compile(r"svm-(linear|rbf)-((?:c[1-4]{1,4}|w[12]{1,2}){1,6})")


@dataclass(frozen=True)
class System:
    name: str
    features: Callable[[Overlaps], Matrix]
    model: Any  # an unfitted scikit-learn classifier, with any scaling inside it


def system_named(name: str) -> System:
    name = name.lower()
    if name == "always-yes":
        return System(name, lambda overlaps: overlaps.set_sizes("w1"), DummyClassifier(strategy="constant", constant=1))
    if found := _THRESHOLD.fullmatch(name):
        measure, unit = found.groups()
        return System(name, lambda overlaps: overlaps.similarity(measure, unit), BestThreshold())
    if found := _SVM.fullmatch(name):
        units = [kind + size for kind, sizes in re.findall(r"([cw])(\d+)", found[2]) for size in sizes]
        model = make_pipeline(StandardScaler(), SVC(kernel=found[1]))
        return System(name, lambda overlaps: np.hstack([overlaps.set_sizes(unit) for unit in units]), model)
    raise ParaloomError(
        f"There is no system {quoted(name)}. Choose always-yes; one of {', '.join(MEASURES)} with a unit, such as "
        "dice-w1 or cosine-c3; or an SVM with its units, such as svm-linear-c2 or svm-rbf-c12w12."
    )
