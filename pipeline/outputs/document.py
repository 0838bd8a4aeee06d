"""One self-contained HTML file, from the parts in web/.

The data goes in as JSON and the scripts put it on the page as text, so nothing in a note is ever read as markup.
"""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from string import Template

import msgspec

_DATA = "<!-- data -->"


def document(body: str, styles: tuple[str, ...], scripts: tuple[str, ...], data: object) -> bytes:
    head, tail = _frame(body, styles, scripts)
    # Without a "<", no text can close the script element that holds it.
    return head + msgspec.json.encode(data).replace(b"<", rb"\u003c") + tail


@cache
def _frame(body: str, styles: tuple[str, ...], scripts: tuple[str, ...]) -> tuple[bytes, bytes]:
    style = "\n".join(map(_part, styles))
    script = "\n".join(['"use strict";', *map(_part, scripts)])
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    frame = Template(_part("frame.html")).substitute(policy=policy, style=style, body=_part(body), script=script)
    head, tail = frame.split(_DATA)
    return head.encode(), tail.encode()


def _part(name: str) -> str:
    return (files("clinseq.pipeline.outputs") / "web" / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
