"""A project's folder: its settings, its files and its store."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, StoreError, system_error
from paraloom_core.files import write_text
from paraloom_core.guidelines import shipped_guidelines
from paraloom_core.remedies import Run, Set, SettingName
from paraloom_core.scale import parse_scale
from paraloom_core.settings import ExportSettings, RatingSettings, Settings, overridden
from paraloom_core.settings_file import read_settings, render_settings
from paraloom_core.store.backends import START_AGAIN
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count
from paraloom_core.store.schema import articles, gold_items, pairs, raters, sites
from paraloom_core.text.languages import language_for, normal_tag, usual_code

SETTINGS_FILE = "paraloom.toml"
STORE_FILE = "paraloom.sqlite"
GUIDELINES_FILE = "guidelines.md"
STOP_LIST_FILE = "stopwords.txt"
UPLOADS_FOLDER = ".uploads"


class Workspace:
    """An open project, as the stages see it."""

    def __init__(self, folder: Path) -> None:
        require_project(folder)
        self.folder = folder.absolute()
        self.settings_file = self.folder / SETTINGS_FILE
        self.stop_list_file = self.folder / STOP_LIST_FILE
        self.guidelines_file = self.folder / GUIDELINES_FILE
        self.consent_file = self.folder / "consent.md"  # missing or empty if no consent is asked for
        self.translations_folder = self.folder / "translations"
        try:
            self.use(read_settings(self.settings_file))
        except ParaloomError:
            # A newer project should be refused as newer, not for its new settings.
            with suppress(StoreError):
                if (self.folder / STORE_FILE).is_file():
                    Store.open(self.folder / STORE_FILE).close()
            raise
        self.store = self._on_server() if self.settings.database else Store.open(self.folder / STORE_FILE)

    def _on_server(self) -> Store:
        """Open the store on PostgreSQL. An empty database is set up, unless that would leave local work behind."""
        store = Store.connect(self.settings.database)
        if not store.bring_up_to_date():
            with closing(Store.open(self.folder / STORE_FILE)) as local, local.reading() as connection:
                if any(count(connection, table) for table in (sites, articles, pairs, raters, gold_items)):
                    raise ParaloomError(
                        f"The PostgreSQL database is empty, and your work is still in {STORE_FILE}. ",
                        Set("database", ""),
                        " Then ",
                        Run("move", "ADDRESS"),
                    )
            store.migrate()
        return store

    def holds(self, file: Path) -> bool:
        """Whether the file lies in the project's folder."""
        return file.is_file() and file.resolve().is_relative_to(self.folder.resolve())

    def settings_on_disk(self) -> Settings:
        """Read the settings again. They come into force with `use`, once the store has taken them."""
        settings = read_settings(self.settings_file)
        if settings.database != self.settings.database:
            raise StoreError(
                "The setting ",
                SettingName("database"),
                f" has changed, so this is not the project's store. {START_AGAIN}",
            )
        return settings

    def use(self, settings: Settings) -> None:
        self.language = language_for(settings.language, settings.text)
        self.settings = settings

    def alone(self, job: str, wait: bool = False) -> AbstractContextManager[None]:
        return alone(self.folder, job, wait)


def require_project(folder: Path) -> None:
    if not (folder / SETTINGS_FILE).is_file():
        raise ParaloomError(
            f"{folder.absolute()} is not a Paraloom project: it has no {SETTINGS_FILE}. Go to your "
            "project's folder, name it with -C, or start one with: paraloom init DIR --language TAG"
        )


@contextmanager
def alone(folder: Path, job: str, wait: bool = False) -> Iterator[None]:
    """Refuse a second run of one job, or have it wait. The system frees the lock of a run that was killed."""
    lock = FileLock(folder / f".{job}.lock")
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise ParaloomError(f"Another {job} run is working on this project. Wait for it.") from None
    except OSError as error:
        raise system_error(folder, "written", error) from None
    try:
        yield
    finally:
        lock.release()


def create_workspace(
    folder: Path, language: str, raters: int, stop_early: bool, risk: float = 0.0, scale: str = "sts"
) -> None:
    """Make a project's store, guidelines and settings. The settings come last, as they mark it as a project."""
    if not 1 <= raters <= limits.RATERS_PER_PAIR:
        raise ParaloomError(f"A pair needs 1 to {limits.RATERS_PER_PAIR} raters, not {raters}.")
    chosen = parse_scale(scale)
    scale = chosen.name or str(chosen)
    rating = overridden(RatingSettings(), raters=raters, stop_early=stop_early or risk > 0, risk=risk, scale=scale)
    export = ExportSettings(leave_out_reserved=True)  # a project from before this setting goes on as it did
    settings = Settings(language=normal_tag(language), rating=rating, export=export)
    if (folder / SETTINGS_FILE).exists():
        raise ParaloomError(f"{folder} is a Paraloom project already. Use it, or choose another folder.")
    if folder.is_file():
        raise ParaloomError(f"{folder} is a file. Choose another name for the project's folder.")
    Store.create(folder / STORE_FILE)
    if not (folder / GUIDELINES_FILE).exists():
        write_text(folder / GUIDELINES_FILE, shipped_guidelines(usual_code(settings.language) or "en", chosen))
    write_text(folder / SETTINGS_FILE, render_settings(settings))
