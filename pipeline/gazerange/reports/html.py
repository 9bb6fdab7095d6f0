"""Self-contained HTML reports. A report is a template in templates/ that extends base.html."""

import base64
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from gazerange.display import decimal, percent
from gazerange.files import write_text
from gazerange.outputs import head_of

# The second is in the pages of the first release, which name no generator.
SIGNATURES = (b'<meta name="generator" content="gazerange">', b"max-width: 68rem; color: #1d2430")


def write_report(path: Path, template: str, *, title: str, **values: object) -> None:
    """Fill a template, escaping every value. The page may load nothing and run no script."""
    write_text(path, _environment().get_template(template).render(title=title, **values))


def is_report(path: Path) -> bool:
    return any(signature in head_of(path) for signature in SIGNATURES)


def data_uri(content: bytes, media_type: str = "image/png") -> str:
    """A picture as the `src` of an <img>."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _with_commands(text: str) -> Markup:
    """Messages for the terminal put commands between backticks."""
    return Markup(re.sub("`(gazerange [^`]*)`", r"<code>\1</code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gazerange.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(decimal=decimal, percent=percent, commands=_with_commands)
    return environment
