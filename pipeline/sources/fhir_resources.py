"""The few fields of FHIR R4 that notes need, and the text of an attachment."""

import base64
import re
from email.message import Message
from html.parser import HTMLParser

from msgspec import Struct

from clinseq.pipeline.errors import InputError

_BLOCKS = frozenset({"p", "div", "br", "li", "tr", "table", "section", "pre", "hr", *(f"h{n}" for n in range(1, 7))})
_HTML = ("text/html", "application/xhtml+xml")


class _Element(Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Identifier(_Element, frozen=True):
    system: str = ""
    value: str = ""


class Reference(_Element, frozen=True):
    reference: str = ""
    identifier: Identifier = Identifier()


class Coding(_Element, frozen=True):
    display: str = ""


class Concept(_Element, frozen=True):
    text: str = ""
    coding: tuple[Coding, ...] = ()

    def name(self) -> str:
        return self.text or next((coding.display for coding in self.coding if coding.display), "")


class Period(_Element, frozen=True):
    start: str = ""


class Attachment(_Element, frozen=True):
    """A Binary has these fields too."""

    id: str = ""
    content_type: str = "text/plain"
    data: str | None = None
    url: str = ""
    title: str = ""


class Content(_Element, frozen=True):
    attachment: Attachment = Attachment()


class Context(_Element, frozen=True):
    period: Period = Period()


class RelatesTo(_Element, frozen=True):
    code: str = ""
    target: Reference = Reference()


class Document(_Element, frozen=True):
    """A DocumentReference or a DiagnosticReport."""

    resource_type: str
    id: str = ""
    identifier: tuple[Identifier, ...] = ()
    master_identifier: Identifier = Identifier()
    status: str = ""
    doc_status: str = ""
    subject: Reference = Reference()
    contained: tuple[Attachment, ...] = ()
    type: Concept = Concept()
    code: Concept = Concept()
    description: str = ""
    context: Context = Context()
    date: str = ""
    effective_date_time: str = ""
    effective_period: Period = Period()
    issued: str = ""
    relates_to: tuple[RelatesTo, ...] = ()
    content: tuple[Content, ...] = ()
    presented_form: tuple[Attachment, ...] = ()
    conclusion: str = ""


class Person(_Element, frozen=True):
    id: str = ""
    identifier: tuple[Identifier, ...] = ()
    birth_date: str = ""


class _Prose(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.inside = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("script", "style", "title", "pre"):
            self.inside = tag
        self.parts.append("\n" if tag in _BLOCKS else " " if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        if tag == self.inside:
            self.inside = ""
        if tag in _BLOCKS - {"br", "li", "tr"}:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self.inside in ("", "pre"):
            self.parts.append(data if self.inside else re.sub(r"\s+", " ", data))


def _header(attachment: Attachment) -> Message:
    header = Message()
    header["Content-Type"] = attachment.content_type
    return header


def readable(attachments: list[Attachment]) -> list[Attachment]:
    """Those in plain text, or else those in HTML: the others are the same document in another form."""
    kinds = [(_header(item).get_content_type(), item) for item in attachments if item.data is not None]
    plain = [item for kind, item in kinds if kind in ("text/plain", "text/markdown")]
    return plain or [item for kind, item in kinds if kind in _HTML]


def attachment_text(attachment: Attachment, encoding: str) -> str:
    """`encoding` holds for an attachment that names no charset."""
    header = _header(attachment)
    charset = header.get_content_charset(encoding)
    try:
        content = base64.b64decode("".join((attachment.data or "").split()), validate=True)
    except ValueError:
        raise InputError("the attachment's data is not base64") from None
    try:
        text = content.decode(charset).removeprefix("\ufeff")
        text.encode()
    except (ValueError, LookupError):
        raise InputError(f"the attachment is not {charset.removesuffix('-sig')} text") from None
    if header.get_content_type() not in _HTML:
        return text
    prose = _Prose()
    try:
        prose.feed(text)
        prose.close()
    except AssertionError:
        raise InputError("the attachment's HTML cannot be read") from None
    return "".join(prose.parts).strip()
