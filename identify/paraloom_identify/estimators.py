from paraloom_identify.systems.estimators import checked_seed as checked_seed  # moved
