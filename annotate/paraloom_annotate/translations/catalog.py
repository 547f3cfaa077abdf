# ruff: noqa
from paraloom_annotate.raters.wording import Translation as Translation  # moved
from paraloom_annotate.raters.wording import read_translations as read_translations  # moved
from paraloom_annotate.raters.wording import start_translation as start_translation  # moved
