"""Languages that are written in two scripts: folding one into the other, and noticing a mixture that is not folded."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources

from paraloom_core.remedies import Message, Run, SettingName
from paraloom_core.text.languages import transliteration_data

# Zawgyi puts the vowel ေ before its consonant, and writes the sign for stacking where Unicode has the asat.
_ZAWGYI = re.compile("(?<![\u1000-\u109f\ua9e0-\uaa7f\u200b-\u200d])\u1031|\u1039(?![\u1000-\u1021\u1050-\u105d])")
_ZAWGYI_SIGNS = 3  # fewer may be slips of the hand
_WITH_HAN = {"Hira", "Kana", "Hang", "Bopo"}  # which stand in one sentence with it
_NO_SCRIPT = {"Zyyy", "Zinh", "Zzzz"}
_LEAST_SHARE = 0.05  # of the texts, for a script to be named


@dataclass(frozen=True)
class Transliteration:
    """Writes lower-case text of either script in one of them. The result is for comparing, and is shown to no rater."""

    letters: dict[int, str]
    spellings: list[tuple[re.Pattern[str], str]]  # where the two scripts do not match letter for letter
    is_before_cutting: bool  # words are cut by a dictionary, which would cut the two scripts differently

    def __call__(self, text: str) -> str:
        text = text.translate(self.letters)
        for spelling, twin in self.spellings:
            text = spelling.sub(twin, text)
        return text


@cache
def transliteration(name: str) -> Transliteration:
    """The one of this name in languages.toml. Saved models depend on it, so a changed one needs a new name."""
    data = transliteration_data(name)
    letters = dict(zip(data["from"], data["to"].split(), strict=True))
    for dictionary in data.get("opencc", ()):
        _add_opencc(letters, dictionary)
    spellings = [(re.compile(pattern), twin) for pattern, twin in data.get("spellings", {}).items()]
    return Transliteration(str.maketrans(letters), spellings, is_before_cutting="opencc" in data)


def _add_opencc(letters: dict[str, str], dictionary: str) -> None:
    """Add the characters of an OpenCC dictionary, each with its usual twin. One that is a twin already stays."""
    lines = resources.files("opencc").joinpath("dictionary", f"{dictionary}.txt").read_text("utf-8").splitlines()
    kept = {*letters, *letters.values()}
    for character, twin, *_ in map(str.split, lines):
        if character not in kept:
            letters[character] = twin
    letters.update({character: letters.get(twin, twin) for character, twin in letters.items()})


def mixture_warning(folded_texts: Iterable[str]) -> Message | None:
    """Warn if these texts, as they are compared, are in several scripts, or some in Zawgyi and some in Unicode."""
    scripts = Counter(filter(None, map(_script_of, folded_texts)))
    total = scripts.total()
    shares = {script: times / total for script, times in scripts.most_common() if times >= _LEAST_SHARE * total}
    if len(shares) < 2:
        return None
    listed = ", ".join(f"{share:.0%} in {script}" for script, share in shares.items())
    problem = f"The texts are written in different ways: about {listed}. Those share no words, so they are not paired. "
    if "Zawgyi" in shares:
        return Message(problem, "Zawgyi is an older encoding of Burmese. Convert it to Unicode, and import that.")
    return Message(
        problem,
        "If they are one language, import them in one script. Or give each letter's twin, capitals too, in ",
        SettingName("text.fold"),
        " in the settings, and ",
        Run("pair"),
    )


def _script_of(text: str) -> str | None:
    """The name of the script of most of the letters."""
    from fontTools.unicodedata import script, script_name

    if len(_ZAWGYI.findall(text)) >= _ZAWGYI_SIGNS:
        return "Zawgyi"
    sizes: Counter[str] = Counter()
    for letter, times in Counter(text).items():
        if (code := script(letter)) not in _NO_SCRIPT:
            # Counted in bytes, or a few Latin names would outweigh a Chinese sentence.
            sizes["Hani" if code in _WITH_HAN else code] += times * len(letter.encode())
    return str(script_name(sizes.most_common(1)[0][0])) if sizes else None
