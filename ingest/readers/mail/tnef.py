"""Outlook's winmail.dat ([MS-OXTNEF]), restated as the storages of an MSG file."""

import io
import struct

from sourcemark.ingest.readers.mail.outlook import ENCLOSED, FIXED, OTHER, TOP, Tree
from sourcemark.ingest.readers.refusals import check_totals

SIGNATURE = b"\x78\x9f\x3e\x22"

_NEW_ATTACHMENT, _CODE_PAGE, _PROPERTY_LISTS = 0x9002, 0x9007, (0x9003, 0x9005)
# The attributes that stand for a property: subject, body, an attachment's bytes and its name.
_STREAMS = {0x8004: "0037001E", 0x800C: "1000001E", 0x800F: "37010102", 0x8010: "3704001E"}
_SIZES = {**dict.fromkeys((1, 2, 3, 4, 10, 11), 4), **dict.fromkeys((5, 6, 7, 20, 64), 8), 72: 16}
_OBJECT, _MANY = 0x0D, 0x1000


class _Fields(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(found := self.read(size)) < size:
            raise ValueError("cut short")
        return found

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def padded(self) -> bytes:
        found = self.take(self.number())
        self.read(-len(found) % 4)
        return found


def storages(data: bytes, start: int = TOP) -> Tree:
    mail: Tree = {FIXED: bytes(start)}
    attachment: Tree = {}
    fields = _Fields(data[6:])
    while len(data) - fields.tell() > 16:  # a line end may follow the last attribute
        level, key, _ = struct.unpack("<BHH", fields.take(5))
        value, _ = fields.take(fields.number()), fields.read(2)
        if key == _NEW_ATTACHMENT:
            check_totals(len(mail), 0)
            attachment = mail[f"__attach_version1.0_#{len(mail):08x}"] = {FIXED: bytes(OTHER)}
        owner = mail if level == 1 else attachment
        if key in _STREAMS:
            owner.setdefault(f"__substg1.0_{_STREAMS[key]}".lower(), value)
        elif key == _CODE_PAGE:
            mail[FIXED] += struct.pack("<HH4x8s", 3, 0x3FFD, value[:4])
        elif key in _PROPERTY_LISTS:
            _add_properties(owner, _Fields(value))
    return mail


def _add_properties(owner: Tree, fields: _Fields) -> None:
    fixed = []
    for _ in range(fields.number()):
        kind, key = fields.number(2), fields.number(2)
        if key >= 0x8000:  # it has a name, or a number, within a set
            fields.take(16)
            _ = fields.padded() if fields.number() else fields.number()
        size = _SIZES.get(kind & ~_MANY)
        for _ in range(fields.number() if kind & _MANY or not size else 1):
            value = fields.take(size) if size else fields.padded()
            if size:
                fixed.append(struct.pack("<HH4x8s", kind, key, value))
            elif kind != _OBJECT:
                owner[f"__substg1.0_{key:04x}{kind:04x}"] = value
            elif value.startswith(SIGNATURE, 16):
                owner[ENCLOSED.lower()] = storages(value[16:], TOP - OTHER)
            else:
                owner[f"__substg1.0_{key:04x}0102"] = value[16:]
    owner[FIXED] += b"".join(fixed)
