from paraloom_core.tables.table import two_readings as two_readings  # moved
