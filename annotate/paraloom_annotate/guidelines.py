# ruff: noqa
from paraloom_annotate.raters.wording import guidelines_html as guidelines_html  # moved
from paraloom_annotate.raters.wording import markdown_html as markdown_html  # moved
