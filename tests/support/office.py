"""Small Office, OpenDocument, Outlook and ZIP files, built in memory."""

import io
import struct
import zipfile

import xlsxwriter
from PIL import Image

_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{_RELATIONSHIPS}" xmlns:mc="urn:mc" xmlns:a="urn:a" xmlns:wp="urn:wp"'
)
_OPEN = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
    for prefix in ("office", "text", "table", "style", "draw", "dc")
)
_END, _NONE = 0xFFFFFFFE, 0xFFFFFFFF


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def blank_picture(width, height):
    buffer = io.BytesIO()
    Image.new("L", (width, height), "white").save(buffer, "PNG")
    return buffer.getvalue()


def docx(body, **parts):
    """`parts` are the insides of header.xml, styles.xml and so on. Each one's id is its name."""
    members = {"word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>"}
    links = ""
    for kind, content in parts.items():
        is_xml = isinstance(content, str)
        file = f"{kind}.xml" if is_xml else f"{kind}.png"
        members[f"word/{file}"] = f"<w:part {_WORD}>{content}</w:part>" if is_xml else content
        links += f'<Relationship Id="{kind}" Type="{_RELATIONSHIPS}/{kind}" Target="{file}"/>'
    members["word/_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
    return zipped(members)


def opendocument(kind, body, *, styles="", **parts):
    content = (
        f"<office:document-content {_OPEN}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    members = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    if "master" in parts:
        members["styles.xml"] = f"<office:styles {_OPEN}>{parts['master']}</office:styles>"
    if "manifest" in parts:
        members["META-INF/manifest.xml"] = parts["manifest"]
    return zipped(members)


def xlsx(fill, **options):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, **options}) as book:
        fill(book)
    return buffer.getvalue()


def compound(tree):
    """An OLE compound file. In `tree`, bytes are streams (under 4 kB) and dicts are storages."""
    entries, small, small_chain = [], b"", []

    def add(name, content):
        nonlocal small
        entry = dict(name=name, kind=2, next=_NONE, child=_NONE, start=_END, size=0)
        entries.append(entry)
        index = len(entries) - 1
        if isinstance(content, dict):
            entry["kind"] = 1 if index else 5
            for child in [add(*item) for item in content.items()]:
                entries[child]["next"], entry["child"] = entry["child"], child
        elif content:
            assert len(content) < 4096
            entry.update(start=len(small_chain), size=len(content))
            small += _padded(content, 64)
            small_chain.extend([*range(len(small_chain) + 1, len(small) // 64), _END])
        return index

    add("Root Entry", tree)
    chain, sectors = [0xFFFFFFFD], b""

    def store(content):
        nonlocal sectors
        start = len(chain)
        sectors += _padded(content, 512)
        chain.extend([*range(start + 1, len(sectors) // 512 + 1), _END])
        return start

    entries[0].update(start=store(small), size=len(small))
    table = _padded(struct.pack(f"<{len(small_chain)}I", *small_chain), 512, b"\xff")
    table_start = store(table)
    directory = store(b"".join(map(_directory_entry, entries)))
    versions_and_sizes = 62, 3, 0xFFFE, 9, 6
    places = 1, directory, 0, 4096, table_start, len(table) // 512, _END, 0, 0
    signature = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
    header = signature + struct.pack("<16x5H10x9I", *versions_and_sizes, *places)
    allocation = struct.pack(f"<{len(chain)}I", *chain)
    return _padded(header, 512, b"\xff") + _padded(allocation, 512, b"\xff") + sectors


def _directory_entry(entry):
    name = entry["name"].encode("utf-16-le")
    links = _NONE, entry["next"], entry["child"]
    return struct.pack(
        "<64sHBB3I36xIQ",
        name,
        len(name) + 2,
        entry["kind"],
        1,
        *links,
        entry["start"],
        entry["size"],
    )


def _padded(content, unit, filler=b"\0"):
    return content + filler * (-len(content) % unit)


def outlook(properties, *, header=32, **children):
    """A storage of an MSG file, from text, bytes, times (as ints) and storages by property id."""
    storage, fixed = {}, bytes(header)
    for key, value in properties.items():
        if isinstance(value, int):
            fixed += struct.pack("<HH4xQ", 0x40 if value > 2**32 else 3, key, value)
        else:
            kind = {str: "001F", bytes: "0102", dict: "000D"}[type(value)]
            content = value.encode("utf-16-le") if isinstance(value, str) else value
            storage[f"__substg1.0_{key:04X}{kind}"] = content
    for kind, members in children.items():
        for index, member in enumerate(members):
            storage[f"__{kind}_version1.0_#{index:08X}"] = outlook(member, header=8)
    return storage | {"__properties_version1.0": fixed}
