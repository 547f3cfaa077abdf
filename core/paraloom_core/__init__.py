"""What every stage stands on: settings, the store, languages, text and tables."""

__version__ = "0.2.0"
