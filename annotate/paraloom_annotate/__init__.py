"""The rating campaign: raters, assignment and the web app."""
