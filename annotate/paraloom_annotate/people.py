# ruff: noqa
from paraloom_annotate.raters.roster import Accuracy as Accuracy  # moved
from paraloom_annotate.raters.roster import RaterReport as RaterReport  # moved
from paraloom_annotate.raters.roster import change_raters as change_raters  # moved
from paraloom_annotate.raters.roster import rater_named as rater_named  # moved
from paraloom_annotate.raters.roster import unused_name as unused_name  # moved
from paraloom_annotate.raters.roster import change_rater as change_rater  # moved
from paraloom_annotate.raters.roster import rater_reports as rater_reports  # moved
from paraloom_annotate.raters.roster import count_by_rater as count_by_rater  # moved
from paraloom_annotate.raters.roster import accuracy_by_kind as accuracy_by_kind  # moved
from paraloom_annotate.raters.roster import seconds_taken as seconds_taken  # moved
