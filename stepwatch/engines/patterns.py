"""Regular expressions for reading English."""

import re


def caseless(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)
