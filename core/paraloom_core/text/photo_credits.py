"""Photo credits, such as "Foto: Ana Ruiz/AFP", in any language. The lists of words are model-written.

In a page, the markup shows where a credit ends, so it is taken out. In plain text its last name runs into the next
sentence's first word, so that sentence can only be left out.
"""

import regex

from paraloom_core.text.normalizing import normalized

_CASED_LABELS = (
    "Photo|Photos|Photograph|Picture|Image|Credit|Crédit|Crédito|Illustration|Foto|Fotos|Fotó|Fotoğraf|Fotografía|"
    "Fotografia|Fotografie|Imagen|Imagem|Bild|Beeld|Billede|Kuva|Mynd|Nuotrauka|Zdjęcie|Snímka|Slika|Görsel|Resim|Surat|"
    "Gambar|Larawan|Picha|Hoto|Sawir|Llun|Argazkia|Ảnh|Hình|Nguồn|Đồ họa|Đồ hoạ|Фото|Снимка|Сурет|Сүрөт|Зураг|"
    "Φωτογραφία|Φωτό|Լուսանկարը"
)
_CASELESS_LABELS = (
    "ფოტო|צילום|تصوير|الصورة|عکس|تصویر|فوٹو|फोटो|फ़ोटो|तस्वीर|तस्बिर|ছবি|ਫੋਟੋ|ફોટો|படம்|ఫోటో|ಚಿತ್ರ|ചിത്രം|ภาพ|រូបភាព|ဓာတ်ပုံ|"
    "ፎቶ|사진|写真|撮影|图|圖|图片|圖片|摄影|攝影|供图|图源|图片来源|圖片來源"
)
_QUALIFIERS = r"[Cc]redits?|photo|d['’]illustration|[Ii]lustra\w+|illustration|de archivo|minh h(?:ọa|oạ)|tư liệu|ảnh"
_PHRASES = r"Ảnh minh h(?:ọa|oạ)|Ảnh tư liệu|Photo(?:graph)? (?:by|courtesy of)|File photo|Symbol(?:bild|foto)|Fot\."
_AGENCY = r"(?:(?i:Reuters|Getty(?: Images)?|Shutterstock|Alamy|Keystone|Imago)|AFP|AP(?: Photo)?|EPA|EFE|dpa)\b"
_NAME = r"\p{Lu}[\p{L}\p{M}.'’-]+"
_NAMES = rf"{_NAME}(?: {_NAME}){{0,3}}"
_LABEL = rf"(?:{_CASED_LABELS}|{_CASED_LABELS.upper()})(?: (?:{_QUALIFIERS}))? ?:"
_CASELESS_LABEL = rf"(?:{_CASELESS_LABELS}) ?[:：=/／]"
_THEN_CAPITAL = r"(?=[.:)\]]* ?(?:\p{Lu}|$))"

_OPENINGS = (
    _LABEL,
    _CASELESS_LABEL,
    rf"(?:{_PHRASES}){_THEN_CAPITAL}",
    # An agency's name tells a credit whose label is unknown, or that has none.
    rf"[\p{{L}}\p{{M}}]+: (?={_AGENCY}{_THEN_CAPITAL})",
    rf"(?:[\p{{L}}\p{{M}}]+: )?(?={_NAMES} ?/ ?{_AGENCY}{_THEN_CAPITAL}|{_AGENCY} ?/ ?{_NAME} {_NAME})",
)
_LONGEST_CREDIT = 80  # bytes, since a few Chinese characters say much
_MOST_SMALL_WORDS = 2  # as in "Ana de la Cruz"

_OPENING = regex.compile(rf"[(\[（【–— -]{{0,2}}(?:{'|'.join(_OPENINGS)})")
# From the colon backwards, which is far quicker than to try each label at each word.
_INSIDE = regex.compile(rf"[:：](?<=\b{_LABEL}|[(\[（【]{_CASELESS_LABEL})")
_SMALL_WORD = regex.compile(r"(?<!\S)\p{Ll}")


def has_credit(sentence: str) -> bool:
    """Whether a credit has run into this sentence."""
    sentence = normalized("NFC", sentence)
    return bool(_OPENING.match(sentence) or _INSIDE.search(sentence))


def is_credit(text: str) -> bool:
    """Whether the text is a credit and no more: a label and some names."""
    opening = len(text.encode()) <= _LONGEST_CREDIT and _OPENING.match(normalized("NFC", text))
    if not opening or text.endswith((":", "：", "。", "।")):
        return False
    return len(_SMALL_WORD.findall(opening.string, opening.end())) <= _MOST_SMALL_WORDS
