from paraloom_align.prepare.sentence_features import ensure_key_indexes as ensure_key_indexes  # moved
