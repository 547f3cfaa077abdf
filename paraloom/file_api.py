from paraloom.actions.classify import labelled_pairs as labelled_pairs  # moved
