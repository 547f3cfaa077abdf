from paraloom_export.included_pairs import corpus_of as corpus_of  # moved
from paraloom_export.included_pairs import release_sizes as release_sizes  # moved
