from paraloom_identify.text.sentence_pairs import UnlabelledText as UnlabelledText  # moved
