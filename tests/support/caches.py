"""Work that every new app or store would do again. Hundreds of tests make one."""

import sqlalchemy as sa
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


def share_between_stores():
    """Compile each SQLite statement once. An engine has a cache of its own, whose keys hold its own dialect."""
    dialect, compiled = sa.create_engine("sqlite://").dialect, sa.util.LRUCache(3000)
    look_up = sa.ClauseElement._compile_w_cache

    def shared(statement, **options):
        if options["dialect"].name == dialect.name:
            options |= {"dialect": dialect, "compiled_cache": compiled}
        return look_up(statement, **options)

    sa.ClauseElement._compile_w_cache = shared
