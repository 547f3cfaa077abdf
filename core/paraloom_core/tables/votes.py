from paraloom_core.tables.scores import count_in as count_in  # moved
from paraloom_core.tables.scores import split_votes as split_votes  # moved
