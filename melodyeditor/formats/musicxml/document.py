"""From a score's bytes, compressed or not, to its element tree."""

import re
from collections.abc import Mapping
from html import unescape
from math import isfinite

from lxml import etree
from lxml.etree import _Element as Element

from melodyeditor.errors import UserError
from melodyeditor.formats import archive
from melodyeditor.formats.limits import MAX_FILE_BYTES, MAX_XML_DEPTH, MAX_XML_MARKUP, check_count

__all__ = ["CONTAINER", "Element", "number", "parse_score", "score_name", "unpacked", "words"]

CONTAINER = "META-INF/container.xml"

_LONGEST_PROLOGUE = 2**16
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,40}encoding\s*=\s*["']([\w-]+)""")
# Windows programs declare these names, and write its wider character sets.
_WINDOWS_ENCODINGS = {
    **dict.fromkeys((b"shift_jis", b"shift-jis", b"sjis", b"x-sjis", b"windows-31j"), "CP932"),
    **dict.fromkeys((b"euc-kr", b"ks_c_5601-1987"), "CP949"),
    b"gb2312": "GB18030",
}
_TOO_DEEP = f"the XML is nested deeper than the limit of {MAX_XML_DEPTH} levels"


def parse_score(data: bytes) -> Element:
    text = members[score_name(members)] if (members := unpacked(data)) else data
    # Looking before parsing tells a foreign file from a broken score.
    opening = text[:_LONGEST_PROLOGUE].replace(b"\0", b"")  # which makes UTF-16 legible
    if not re.search(rb"<score-(part|time)wise", opening):
        raise UserError("not a MIDI file or a MusicXML score")
    if re.search(rb"<!DOCTYPE[^<>\[]*\[", opening):  # entities can expand without bound
        raise UserError(
            "the score declares XML entities or rules of its own, which are not allowed"
        )
    return _parse(text)


def unpacked(data: bytes) -> dict[str, bytes]:
    """The files in a compressed score; none if it is plain XML."""
    return archive.unpack(data, MAX_FILE_BYTES) if data.startswith(b"PK") else {}


def score_name(members: Mapping[str, bytes]) -> str:
    """The container is searched, not parsed: some programs leave its apostrophes unescaped."""
    container = members.get(CONTAINER, b"")[:_LONGEST_PROLOGUE]
    listed = re.findall(
        r"""full-path\s*=\s*(["'])(.*?)\1[\s/>]""", container.decode(errors="replace")
    )
    likely = (
        name
        for name in members
        if name.lower().endswith((".xml", ".musicxml")) and not name.startswith(("META-INF", "__"))
    )
    for name in (*(unescape(path) for _, path in listed[:1]), *likely):
        if name in members:
            return name
    raise UserError("the archive holds no MusicXML score")


def number(text: str | None, default: float = 0.0) -> float:
    """`default` stands in for what is absent. What is there must be a number."""
    if text is None or not text.strip():
        return default
    try:
        value = float(text)
    except ValueError:
        value = float("nan")
    if not isfinite(value) or abs(value) > 1e12:
        raise UserError(f"the score has {text.strip()[:20]!r} where a number belongs")
    return value


def words(text: str | None) -> str:
    """On one line, singly spaced."""
    return " ".join((text or "").split())


def _parse(data: bytes) -> Element:
    check_count(data.count(b"<") + data.count(b"="), MAX_XML_MARKUP, "XML tags and attributes")
    declared = _DECLARATION.match(data)
    encoding = _WINDOWS_ENCODINGS.get(declared[1].lower()) if declared else None
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, load_dtd=False, no_network=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_UNSUPPORTED_ENCODING:
            raise UserError("the score's text encoding is unknown; save it as UTF-8") from error
        if "Excessive depth" in error.msg:
            raise UserError(_TOO_DEEP) from error
        raise UserError(f"the score is not well-formed XML: {words(error.msg)}") from error
    if root.xpath("/*" * (MAX_XML_DEPTH + 1)):
        raise UserError(_TOO_DEEP)
    return root
