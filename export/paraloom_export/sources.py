from paraloom_export.included_pairs import Exclusions as Exclusions  # moved
