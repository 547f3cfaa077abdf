from paraloom_align.sampling.selecting import SelectReport as SelectReport  # moved
from paraloom_align.sampling.selecting import select as select  # moved
