from paraloom_core.tables.spreadsheets import new_workbook as new_workbook  # moved
from paraloom_core.tables.spreadsheets import read_workbook as read_workbook  # moved
from paraloom_core.tables.spreadsheets import text_cell as text_cell  # moved
