"""The head of a dataset card, which Hugging Face's Hub and its `datasets` library read.

The Hub refuses a card whose licence is not on its list, so the owner's spelling is turned into one of its ids.
"""

import difflib
import re

import yaml

from paraloom_core.errors import quoted
from paraloom_core.remedies import Message, Set
from paraloom_core.text.normalizing import clean_line
from paraloom_export.columns import SPLITS, Tables
from paraloom_export.formats import SILVER_FILE

OTHER = "other"
SUGGESTED = ("cc-by-4.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-nc-sa-4.0", "cc0-1.0")
# From huggingface.co/docs/hub/repositories-licenses, without those that belong to one firm's models.
LICENCES = """
    cc cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0
    cc-by-nd-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0
    c-uda cdla-sharing-1.0 cdla-permissive-1.0 cdla-permissive-2.0 etalab-2.0 lgpl-lr odc-by odbl pddl openmdw-1.0
    afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 ecl-2.0 epl-1.0
    epl-2.0 eupl-1.1 eupl-1.2 gfdl gpl gpl-2.0 gpl-3.0 isc lgpl lgpl-2.1 lgpl-3.0 lppl-1.3c mit mpl-2.0 ms-pl ncsa
    ofl-1.1 openrail openrail++ osl-3.0 postgresql unlicense wtfpl zlib unknown other
""".split()

_SHORT_FORMS = {
    r"https?://|www\.|\.org|/legalcode.*|/deed.*|publicdomain": " ",
    r"creative\W*commons": "cc",
    r"attribution": "by",
    r"share\W*alike": "sa",
    r"non\W*commercial": "nc",
    r"no\W*deriv\w*": "nd",
    r"zero": "0",
    r"\b(the|gnu|public|licen[cs]es?|version|international|unported|generic|universal)\b|v(?=\d)": " ",
}
_ONE_VERSION = {"cc0": "cc0-1.0", "odbl10": "odbl", "odcby10": "odc-by", "pddl10": "pddl"}


def front_matter(title: str, language: str, licence: str, tables: Tables) -> str:
    """The YAML at the head of a card. It states the types, or a split with no addresses would be read wrongly."""
    configs, features = [], []
    for name, files in configurations(tables).items():
        data_files = [{"split": split, "path": path} for split, path in files.items()]
        default = {"default": True} if name == "graded" else {}
        configs.append({"config_name": name, **default, "data_files": data_files})
        types = [{"name": column.name, "dtype": column.type} for column in tables.columns_of(name)]
        features.append({"config_name": name, "features": types})
    header: dict[str, object] = {"pretty_name": clean_line(title), "language": [language.partition("-")[0]]}
    if clean_line(licence):
        header["license"] = licence_id(licence) or OTHER
    header["task_categories"] = ["text-classification", "sentence-similarity"]
    header |= {"configs": configs, "dataset_info": features}
    return f"---\n{yaml.safe_dump(header, allow_unicode=True, sort_keys=False, default_flow_style=None)}---\n"


def configurations(tables: Tables) -> dict[str, dict[str, str]]:
    """What `load_dataset` can open, with the file of each split."""
    graded = {row["split"] for row in tables.pairs}
    binary = {row["split"] for row in tables.pairs if row["label"] is not None}
    by_name = {
        name: {split: f"{name}/{split}.jsonl" for split in SPLITS if split in splits}
        for name, splits in (("graded", graded), ("binary", binary))
        if splits
    }
    silver = {"silver": {"train": SILVER_FILE}} if tables.silver else {}
    return by_name | {"ratings": {"train": "ratings.jsonl"}} | silver


def licence_id(text: str) -> str | None:
    """The Hub's id for a licence, or None. A missing version is not guessed.

    It may be spelt as "CC BY 4.0", as its name in full, as both, or as its address.
    """
    ids = {_squeezed(name): name for name in LICENCES} | _ONE_VERSION
    spellings = [_squeezed(part) for part in re.split(r"[()]", text) if part.strip(" .")]
    found = {ids.get(spelling) or ids.get(f"{spelling}0") for spelling in spellings}
    return found.pop() if len(found) == 1 else None


def licence_notes(text: str) -> list[str]:
    """Tell the owner if the Hub has no id for their licence."""
    if not text.strip() or licence_id(text):
        return []
    close = difflib.get_close_matches(text.lower().replace(" ", "-"), [*SUGGESTED, *LICENCES], n=1)
    problem = f"The Hugging Face Hub has no id for the licence {quoted(text)}, so the card tells it {OTHER}. "
    condition = f'If you mean one of its own, such as "{(close or SUGGESTED)[0]}", '
    return [Message(problem, condition, Set("export.licence"), " to that.")]


def _squeezed(spelling: str) -> str:
    """The form in which spellings are compared: "ccby40" for "Creative Commons Attribution 4.0"."""
    spelling = spelling.lower()
    for long, short in _SHORT_FORMS.items():
        spelling = re.sub(long, short, spelling)
    return re.sub(r"[^\w+]|_", "", spelling)
