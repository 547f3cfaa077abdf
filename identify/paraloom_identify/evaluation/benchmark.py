from paraloom_identify.evaluation.benchmarking import Benchmark as Benchmark  # moved
from paraloom_identify.evaluation.benchmarking import Plan as Plan  # moved
from paraloom_identify.evaluation.benchmarking import run_benchmark as run_benchmark  # moved
