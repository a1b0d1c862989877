"""7z archives, whose members are the documents. The standard library does the unpacking."""

import bz2
import io
import lzma
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from sourcemark.ingest import limits
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.refusals import UNPACK, UNSUPPORTED, check_totals, encrypted

# The header's property ids, from 7zFormat.txt.
_MAIN_STREAMS, _FILES, _PACK_INFO, _UNPACK_INFO, _SUBSTREAMS, _SIZES, _CRCS = range(4, 11)
_COUNTS, _EMPTY_STREAM, _EMPTY_FILE, _NAMES, _ATTRIBUTES, _ENCODED = 13, 14, 15, 17, 21, 23
_START = 32
_AES, _COPY, _DEFLATE, _BZIP2 = "06f10701", "00", "040108", "040202"


@dataclass
class _Block:
    """Files that were compressed together."""

    methods: list[tuple[str, bytes]]  # each with its settings
    packed: bytes = b""
    size: int = 0
    sizes: list[int] = field(default_factory=list)  # of its files
    crcs: list[int | None] = field(default_factory=list)

    def files(self) -> Iterator[bytes]:
        content = io.BytesIO(self._unpacked())
        for size, crc in zip(self.sizes, self.crcs, strict=True):
            if len(file := content.read(size)) != size or crc not in (None, zlib.crc32(file)):
                raise Unreadable("it is a corrupt or incomplete 7Z file")
            yield file

    def _unpacked(self) -> bytes:
        names, most = [name for name, _ in self.methods], self.size or 1
        if names == [_COPY]:
            return self.packed
        if names == [_DEFLATE]:
            return zlib.decompressobj(-15).decompress(self.packed, most)
        if names == [_BZIP2]:
            return bz2.BZ2Decompressor().decompress(self.packed, most)
        chain = [_filter(name, given, most) for name, given in self.methods]
        chain.sort(key=lambda step: "dict_size" in step)  # the compression comes last
        return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=chain).decompress(self.packed, most)


def _filter(method: str, settings: bytes, size: int) -> dict[str, int]:
    """A method as `lzma` wants it. A dictionary as large as the content always suffices."""
    window = {"dict_size": max(size, 4096)}
    match method:
        case "030101":
            lc, lp, pb = settings[0] % 9, settings[0] // 9 % 5, settings[0] // 45
            return {"id": lzma.FILTER_LZMA1, "lc": lc, "lp": lp, "pb": pb} | window
        case "21":
            return {"id": lzma.FILTER_LZMA2} | window
        case "03":
            return {"id": lzma.FILTER_DELTA, "dist": settings[0] + 1}
        case "03030103":
            return {"id": lzma.FILTER_X86}
    raise Unreadable(UNSUPPORTED)


class _Header(io.BytesIO):
    def byte(self) -> int:
        return self.read(1)[0]

    def number(self) -> int:
        first = self.byte()
        more = 8 - (first ^ 0xFF).bit_length()
        return int.from_bytes(self.read(more), "little") | (first & 0x7F >> more) << 8 * more

    def count(self) -> int:
        check_totals(count := self.number(), 0)
        return count

    def has(self, key: int) -> bool:
        if not (found := self.byte() == key):
            self.seek(-1, io.SEEK_CUR)
        return found

    def bits(self, count: int) -> list[bool]:
        packed = self.read((count + 7) // 8).ljust(count, b"\0")
        return [bool(packed[at // 8] & 0x80 >> at % 8) for at in range(count)]

    def crcs(self, count: int) -> list[int | None]:
        if not self.has(_CRCS):
            return [None] * count
        given = [True] * count if self.byte() else self.bits(count)
        return [int.from_bytes(self.read(4), "little") if each else None for each in given]

    def methods(self) -> list[tuple[str, bytes]]:
        found = []
        for _ in range(self.count()):
            name = self.read((flags := self.byte()) & 0x0F).hex()
            if name == _AES or flags & 0x10:  # the latter takes several streams
                raise encrypted(UNPACK) if name == _AES else Unreadable(UNSUPPORTED)
            found.append((name, self.read(self.number()) if flags & 0x20 else b""))
        for _ in range(2 * len(found) - 2):  # which feeds which
            self.number()
        return found

    def blocks(self, data: bytes) -> list[_Block]:
        self.has(_PACK_INFO)
        packed = io.BytesIO(data)
        packed.seek(_START + self.number())
        count, _ = self.count(), self.byte()
        pieces = [packed.read(self.number()) for _ in range(count)]
        self.crcs(count)
        self.read(3)  # the end, and the opening of the blocks' list
        count, _ = self.count(), self.byte()
        blocks = [_Block(self.methods(), piece) for piece in pieces[:count]]
        self.byte()
        for block in blocks:  # a filter keeps the size, so each method gives the same
            block.size = max([self.number() for _ in block.methods])
        check_totals(0, sum(block.size for block in blocks))
        for block, crc in zip(blocks, self.crcs(count), strict=True):
            block.sizes, block.crcs = [block.size], [crc]
        self.byte()
        if self.has(_SUBSTREAMS):
            self._divide(blocks)
        self.byte()
        return blocks

    def _divide(self, blocks: list[_Block]) -> None:
        counts = [self.number() for _ in blocks] if self.has(_COUNTS) else [1] * len(blocks)
        check_totals(sum(counts), 0)
        self.has(_SIZES)
        for block, count in zip(blocks, counts, strict=True):
            sizes = [self.number() for _ in range(count - 1)]
            block.sizes = [*sizes, block.size - sum(sizes)][:count]
        lacking = [block for block in blocks if len(block.sizes) != 1 or block.crcs == [None]]
        crcs = iter(self.crcs(sum(len(block.sizes) for block in lacking)))
        for block in lacking:
            block.crcs = list(islice(crcs, len(block.sizes)))
        self.byte()


def read(data: bytes) -> ReaderOutput:
    offset, size, crc = struct.unpack_from("<QQI", data, 12)
    if zlib.crc32(written := data[_START + offset :][:size]) != crc:
        raise Unreadable("it is a corrupt or incomplete 7Z file")
    header = _Header(written or b"\1\0")
    if header.has(_ENCODED):
        header = _Header(next(header.blocks(data)[0].files()))
    header.byte()
    blocks = header.blocks(data) if header.has(_MAIN_STREAMS) else []
    return ReaderOutput(members=_files(header, blocks))


def _files(header: _Header, blocks: list[_Block]) -> Iterator[tuple[str, bytes]]:
    count = header.count() if header.has(_FILES) else 0
    given = {}
    while count and (key := header.byte()):
        given[key] = header.read(header.number())
    names = given.get(_NAMES, b"")[1:].decode("utf-16-le", "replace").split("\0") + [""] * count
    empty_files = iter(_Header(given.get(_EMPTY_FILE, b"")).bits(count))
    modes = given.get(_ATTRIBUTES, b"")
    contents = (file for block in blocks for file in block.files())
    for at, is_empty in enumerate(_Header(given.get(_EMPTY_STREAM, b"")).bits(count)):
        content = b"" if is_empty else next(contents)
        is_folder = is_empty and not next(empty_files)
        is_link = modes[:1] == b"\1" and modes[5 + 4 * at] >> 4 == 0xA
        if not (is_folder or is_link or limits.is_litter(names[at])):
            yield names[at], content
