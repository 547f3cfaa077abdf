from paraloom_core.tables.rating_files import spread_lists as spread_lists  # moved
