"""The classifiers: the published baselines, `lean` and the neural encoders."""

from paraloom_identify.systems.catalogue import default_systems as default_systems  # moved
from paraloom_identify.systems.catalogue import system_named as system_named  # moved
