"""Templates to text. Whatever is put into one is escaped."""

from __future__ import annotations

from functools import partial
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from stepwatch.protocols.display import clock

TEMPLATES = Environment(
    loader=PackageLoader("stepwatch.runtime.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "clock": clock,
    "percent": lambda share: "none" if share is None else f"{share:.0%}",
    "in_path": partial(quote, safe=""),
}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
