from paraloom_identify.evaluation.benchmark_page import benchmark_page as benchmark_page  # moved
