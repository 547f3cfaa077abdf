from paraloom_identify.evaluation.labelled_corpus import TESTED_SPLITS as TESTED_SPLITS  # moved
from paraloom_identify.evaluation.labelled_corpus import Corpus as Corpus  # moved
from paraloom_identify.evaluation.labelled_corpus import corpus_of_files as corpus_of_files  # moved
from paraloom_identify.evaluation.labelled_corpus import in_split as in_split  # moved
