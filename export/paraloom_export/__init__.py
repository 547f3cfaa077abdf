"""The release, and tables of what a project holds."""
