# ruff: noqa
from paraloom_annotate.review.decisions import LEAVE as LEAVE  # moved
from paraloom_annotate.review.decisions import DECISIONS as DECISIONS  # moved
from paraloom_annotate.review.decisions import OutdatedError as OutdatedError  # moved
from paraloom_annotate.review.decisions import Flag as Flag  # moved
from paraloom_annotate.review.decisions import Case as Case  # moved
from paraloom_annotate.review.decisions import review_flags as review_flags  # moved
from paraloom_annotate.review.decisions import decide as decide  # moved
from paraloom_annotate.review.decisions import withdraw as withdraw  # moved
from paraloom_annotate.review.decisions import clear_decision as clear_decision  # moved
from paraloom_annotate.review.decisions import disputes as disputes  # moved
from paraloom_annotate.review.decisions import waiting_cases as waiting_cases  # moved
from paraloom_annotate.review.decisions import decided_cases as decided_cases  # moved
from paraloom_annotate.review.decisions import case_of as case_of  # moved
