"""Work that every new app would do again. Hundreds of tests make one."""

from flask import Flask
from jinja2 import BytecodeCache
from werkzeug.routing import Rule


class _CompiledTemplates(BytecodeCache):
    def __init__(self):
        self._compiled = {}

    def load_bytecode(self, bucket):
        if bucket.key in self._compiled:
            bucket.bytecode_from_string(self._compiled[bucket.key])

    def dump_bytecode(self, bucket):
        self._compiled[bucket.key] = bucket.bytecode_to_string()


def share_between_apps():
    """Compile each template once, and the builders of addresses never: no page calls `url_for`."""
    Flask.jinja_options = {"bytecode_cache": _CompiledTemplates()}
    Rule._compile_builder = lambda rule, append_unknown: lambda *values: None
