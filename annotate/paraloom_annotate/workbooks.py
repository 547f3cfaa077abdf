# ruff: noqa
from paraloom_annotate.assignment.rater_workbooks import export_workbook as export_workbook  # moved
