"""Making stores quickly."""

import shutil

import pytest

from paraloom_core.store.database import Store


@pytest.fixture(autouse=True)
def quick_stores(empty_store, monkeypatch):
    """For a module that makes many backups: each new store is a copy of one, and runs no migrations."""
    monkeypatch.setattr(Store, "create", lambda path: path.exists() or shutil.copy(empty_store, path))
