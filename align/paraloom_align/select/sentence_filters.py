from paraloom_align.filters.sentence_filters import sentence_faults as sentence_faults  # moved
