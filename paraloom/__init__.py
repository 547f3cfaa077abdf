"""Build a paraphrase corpus for any language. docs/reference/python.md describes this interface."""

from paraloom.actions.classify import file_benchmark as benchmark
from paraloom.actions.classify import file_train as train
from paraloom.actions.classify import predict, system
from paraloom.actions.results import file_agreement as agreement
from paraloom.actions.results import rebuild
from paraloom.project import Project
from paraloom_core import __version__
from paraloom_core.errors import ParaloomError

__all__ = ["ParaloomError", "Project", "__version__", "agreement", "benchmark", "predict", "rebuild", "system", "train"]
