# ruff: noqa
from paraloom_annotate.web.rater_app import rating_app as rating_app  # moved
from paraloom_annotate.web.rater_app import is_owners_upload as is_owners_upload  # moved
