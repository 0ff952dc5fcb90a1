"""Which paper a lead sheet is set on."""

import ctypes
import os
import re
import sys
from locale import windows_locale
from typing import Literal

PaperSize = Literal["a4", "letter"]

PAPER_SIZES: dict[PaperSize, str] = {"a4": "A4", "letter": "US Letter"}
# As the Unicode CLDR lists them.
_LETTER_COUNTRIES = re.compile(r"_(BZ|CA|CL|CO|CR|GT|MX|NI|PA|PH|PR|SV|US|VE)\b")


def usual_paper_size(locale: str = "") -> PaperSize:
    """For the country of the environment's locale or, if it names none, of one such as "en_US"."""
    names = (os.environ.get(variable) for variable in ("LC_ALL", "LC_PAPER", "LANG"))
    name = next(filter(None, names), locale) or _windows_locale()
    return "letter" if _LETTER_COUNTRIES.search(name) else "a4"


def _windows_locale() -> str:
    """Windows keeps it out of the environment."""
    if sys.platform != "win32":
        return ""
    return windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID(), "")
