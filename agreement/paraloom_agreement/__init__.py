"""How far raters agree, and the labels their scores imply."""
