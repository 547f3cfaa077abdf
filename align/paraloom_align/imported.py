from paraloom_align.candidate_import import CandidateImport as CandidateImport  # moved
from paraloom_align.candidate_import import import_candidates as import_candidates  # moved
