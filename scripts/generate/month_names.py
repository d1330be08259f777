"""Copies the names of the months from Babel's CLDR data. Babel is 36 MB, and takes seconds to load every language."""

import json
import re
from pathlib import Path

from babel import Locale, localedata
from babel.core import get_global

_FILE = "layers/common/source_monitor/formats/dates/month_names.json"
_STATUSES = ("official", "de_facto_official")
# These join the languages of states. With all the others too, rare names would make common ones ambiguous.
_REGIONAL = ("bn", "cy", "eu", "gl", "gu", "kn", "ml", "mr", "pa", "ta", "te", "eo", "de_AT", "ar_SY", "ar_DZ", "ar_MA")
_PLACEHOLDER = re.compile(r"M?[\d.]+")


def month_files(root: Path) -> dict[Path, str]:
    lines = (f"{json.dumps(code)}: {json.dumps(_names_in(code), ensure_ascii=False)}" for code in _languages())
    return {root / _FILE: "{\n" + ",\n".join(lines) + "\n}\n"}


def _languages() -> list[str]:
    official = {
        code
        for languages in get_global("territory_languages").values()
        for code, use in languages.items()
        if use["official_status"] in _STATUSES
    }
    codes = {*official, *(code.partition("_")[0] for code in official), *_REGIONAL}
    return sorted(filter(localedata.exists, codes))


def _names_in(code: str) -> list[str]:
    months = Locale.parse(code).months
    forms = [months[context][width] for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    by_month = (dict.fromkeys(form[month] for form in forms) for month in range(1, 13))
    return ["|".join(name for name in names if not _PLACEHOLDER.fullmatch(name)) for names in by_month]
