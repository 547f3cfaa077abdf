from paraloom_identify.evaluation.benchmark_report import benchmark_report as benchmark_report  # moved
from paraloom_identify.evaluation.benchmark_report import left_out as left_out  # moved
