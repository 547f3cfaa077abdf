# ruff: noqa
from paraloom_annotate.rewriting.writing_tasks import Tally as Tally  # moved
from paraloom_annotate.rewriting.writing_tasks import Writing as Writing  # moved
from paraloom_annotate.rewriting.writing_tasks import writing_of as writing_of  # moved
