"""When SQLite's log is copied into the store."""

import sqlite3
from contextlib import closing

import sqlalchemy as sa

from paraloom_core.store import backends
from paraloom_core.store.database import Store
from paraloom_core.store.queries import remember


def test_the_log_stays_small_and_no_writer_can_meet_a_checkpoint(project, monkeypatch):
    monkeypatch.setattr(backends, "_LOG_BYTES", 50_000)
    project.close()
    file, others_could_write = project.folder / "paraloom.sqlite", []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(file, timeout=0)) as other:
                try:
                    others_could_write.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    others_could_write.append(False)

    with closing(Store.open(file)) as store:
        sa.event.listen(store.backend.engine, "checkout", lambda driver, *_: driver.set_trace_callback(try_to_write))
        for number in range(40):
            with store.writing() as connection:
                remember(connection, "note", number)
                pragmas = [connection.scalar(sa.text(f"PRAGMA {name}")) for name in ("wal_autocheckpoint", "fullfsync")]
        log_size = (project.folder / "paraloom.sqlite-wal").stat().st_size
        store.scrub([])
    assert pragmas == [0, 1] and log_size < 70_000
    assert len(others_could_write) > 2 and not any(others_could_write)
