from paraloom_identify.text.sentence_pairs import as_pairs as as_pairs  # moved
