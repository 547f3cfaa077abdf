# ruff: noqa
from paraloom_annotate.assignment.control_items import Practice as Practice  # moved
from paraloom_annotate.assignment.control_items import gold_name as gold_name  # moved
from paraloom_annotate.assignment.control_items import replace_gold_items as replace_gold_items  # moved
from paraloom_annotate.assignment.control_items import practice_of as practice_of  # moved
from paraloom_annotate.assignment.control_items import answer_practice as answer_practice  # moved
from paraloom_annotate.assignment.control_items import feedback_on as feedback_on  # moved
