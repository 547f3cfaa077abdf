from paraloom_align.sampling.learned import FEWEST_OF_A_KIND as FEWEST_OF_A_KIND  # moved
from paraloom_align.sampling.learned import Scorer as Scorer  # moved
