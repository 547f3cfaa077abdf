from paraloom_align.sampling.curator import Curator as Curator  # moved
from paraloom_align.sampling.curator import NoCandidateError as NoCandidateError  # moved
