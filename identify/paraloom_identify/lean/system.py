from paraloom_identify.systems.lean import Lean as Lean  # moved
