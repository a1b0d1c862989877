"""Small tar, signed, TNEF, XLSB and PPTX files, written from their specifications."""

import io
import struct
import tarfile

from support.office import zipped


def tarred(members, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def signed(content, kind=2, piece=1000):
    """A CMS envelope as a mail program streams it, with no signer. Kind 3 is an encrypted one."""
    oid = bytes.fromhex("06092a864886f70d0107")
    pieces = (content[at : at + piece] for at in range(0, len(content), piece))
    inside = b"".join(b"\4\x82" + len(each).to_bytes(2) + each for each in pieces)
    inside = inside and b"\xa0\x80\x24\x80" + inside + bytes(4)
    body = b"\2\1\1\x31\0\x30\x80" + oid + b"\1" + inside + b"\0\0\x31\0"
    return b"\x30\x80" + oid + bytes([kind]) + b"\xa0\x80\x30\x80" + body + bytes(6)


def winmail(files, html=b""):
    def attribute(level, key, value):
        checksum = struct.pack("<H", sum(value) % 65536)
        return struct.pack("<BHHI", level, key, 6, len(value)) + value + checksum

    def properties(kind, key, value):
        named = struct.pack("<HH16xIII", 3, 0x8001, 0, 7, 1)
        own = struct.pack("<HHII", kind, key, 1, len(value)) + value + bytes(-len(value) % 4)
        return struct.pack("<I", 2) + named + own

    parts = [b"\x78\x9f\x3e\x22\1\0", attribute(1, 0x9003, properties(0x102, 0x1013, html))]
    for name, content in files.items():
        parts += [attribute(2, 0x9002, bytes(14)), attribute(2, 0x8010, b"SHORT~1.TXT\0")]
        parts += [attribute(2, 0x800F, content)]
        parts += [attribute(2, 0x9005, properties(0x1F, 0x3707, name.encode("utf-16-le")))]
    return b"".join(parts)


def _links(kind, targets):
    each = (f'<Relationship Id="{n}" Type="x/{kind}" Target="{t}"/>' for n, t in enumerate(targets))
    return f"<Relationships>{''.join(each)}</Relationships>"


def _record(kind, body=b""):
    def number(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + number(n >> 7)

    return number(kind) + number(len(body)) + body


def _wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(rows, *, hidden_rows=(), hidden_column=99):
    """The rows on a sheet, and on a hidden one. A cell is a value, or a value and a style.

    Style 1 shows euros without cents, 2 is a date, 3 is struck out and 4 is white.
    """
    sheet = [_record(60, struct.pack("<4IH", hidden_column, hidden_column, 2000, 0, 1))]
    for number, row in enumerate(rows):
        flags = 0x1000 * (number in hidden_rows)
        sheet.append(_record(0, struct.pack("<IIHH5x", number, 0, 300, flags)))
        for column, cell in enumerate(row):
            value, style = cell if isinstance(cell, tuple) else (cell, 0)
            if isinstance(value, str):
                kind, body = 6, _wide(value)
            elif isinstance(value, int):
                kind, body = 2, struct.pack("<i", value << 2 | 2)
            else:
                kind, body = 5, struct.pack("<d", value)
            sheet.append(_record(kind, struct.pack("<II", column, style) + body))
    fonts = [(0, bytes(8)), (8, bytes(8)), (0, b"\5\0\0\0\xff\xff\xff\xff")]
    styles = _record(44, struct.pack("<H", 164) + _wide('#,##0 "€"')) + _record(45, bytes(20))
    styles += b"".join(_record(43, struct.pack("<2xH8x8s", *font)) for font in fonts) + _record(617)
    for code, font in ((0, 0), (164, 0), (14, 0), (0, 1), (0, 2)):
        styles += _record(47, struct.pack("<2xHH10x", code, font))
    sheets = (struct.pack("<II", n, n) + _wide("0") + _wide(f"Bill {n}") for n in (0, 1))
    links = _links("worksheet", ["sheet.bin"]).replace(
        "</", '<Relationship Id="s" Type="x/styles" Target="styles.bin"/></'
    )
    return zipped(
        {
            "xl/workbook.bin": b"".join(_record(156, each) for each in sheets),
            "xl/_rels/workbook.bin.rels": links,
            "xl/sheet.bin": b"".join(sheet),
            "xl/styles.bin": styles,
        }
    )


def text_box(runs, *, top=0, left=0, fill="<noFill/>", marks=""):
    """A shape, placed in centimetres. `runs` is its text, or the XML of its runs."""
    runs = runs if "<" in runs else f"<r><t>{runs}</t></r>"
    place = f'<off x="{left * 360000}" y="{top * 360000}"/><ext cx="900000" cy="300000"/>'
    return (
        f"<sp><nvSpPr><cNvPr {marks}/></nvSpPr><spPr><xfrm>{place}</xfrm>{fill}</spPr>"
        f"<txBody><p>{runs}</p></txBody></sp>"
    )


def slide_table(rows):
    cell = "<tc><txBody><p><r><t>{}</t></r></p></txBody></tc>"
    inside = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
    return f"<graphicFrame><tbl>{inside}</tbl></graphicFrame>"


def pptx(slides, *, hidden=(), layout=""):
    names = [f"slide{n}.xml" for n in range(len(slides))]
    listed = "".join(f'<sldId id="9" r:id="{n}"/>' for n in range(len(slides)))
    members = {
        "ppt/presentation.xml": f'<p xmlns:r="urn:r"><sldIdLst>{listed}</sldIdLst>'
        '<sldSz cx="9144000" cy="6858000"/></p>',
        "ppt/_rels/presentation.xml.rels": _links("slide", names),
        "ppt/layout.xml": f"<sldLayout><cSld>{layout}</cSld></sldLayout>",
    }
    for n, (name, shapes) in enumerate(zip(names, slides, strict=True)):
        members[f"ppt/{name}"] = f'<sld show="{int(n not in hidden)}"><cSld>{shapes}</cSld></sld>'
        members[f"ppt/_rels/{name}.rels"] = _links("slideLayout", ["layout.xml"])
    return zipped(members)
