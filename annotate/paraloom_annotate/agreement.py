# ruff: noqa
from paraloom_annotate.review.overview import project_agreement as project_agreement  # moved
