"""The package around a Word or Excel file: its parts, their links, and its properties."""

import posixpath
import re
from typing import IO, NamedTuple
from urllib.parse import unquote

from sourcemark.ingest.readers import Unreadable
from sourcemark.ingest.readers.archives.zip import open_archive, unpack
from sourcemark.ingest.readers.markup import Element, name, parse, properties
from sourcemark.ingest.readers.office.figures import centimetres

_EMU_PER_CM = 360_000


def area_of(picture: Element) -> float:
    """How many square centimetres a picture covers; 0 if the file does not say."""
    for frame in picture.iterancestors("{*}inline", "{*}anchor", "{*}pic", "{*}shape"):
        for size in frame.iter("{*}extent", "{*}ext"):
            if size.get("cx"):
                return float(size.get("cx", 0)) * float(size.get("cy", 0)) / _EMU_PER_CM**2
        sides = re.findall(r"(?:^|;)\s*(?:width|height):([^;]*)", frame.get("style", ""))
        if len(sides) == 2:
            return centimetres(sides[0]) * centimetres(sides[1])
    return 0


class Relationship(NamedTuple):
    kind: str  # "header", "image", "worksheet", …
    part: str


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = open_archive(data)
        self._members = {
            member.filename.replace("\\", "/").lower(): member
            for member in self._archive.infolist()
        }

    def _key(self, part: str) -> str:
        if part.lower() not in self._members:
            raise Unreadable("it is corrupt: one of its parts is missing")
        return part.lower()

    def has(self, part: str) -> bool:
        return part.lower() in self._members

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._members[self._key(part)])

    def content(self, part: str) -> bytes:
        return unpack(self._archive, self._members[self._key(part)])

    def xml(self, part: str) -> Element:
        return parse(self.content(part))

    def links(self, part: str) -> dict[str, Relationship]:
        """A part's links to others in the package, by id. Links to the outside are dropped."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = {}
        for link in self.xml(listing) if self.has(listing) else ():
            if link.get("TargetMode") != "External":
                target = posixpath.join("/", folder, unquote(link.get("Target", "")))
                kind = link.get("Type", "").rpartition("/")[2]
                links[link.get("Id", "")] = Relationship(
                    kind, posixpath.normpath(target).lstrip("/")
                )
        return links

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind in kinds]

    def main_part(self, usual: str) -> str:
        return next(iter(self.linked("", "officeDocument")), usual)

    def metadata(self) -> dict[str, str]:
        return properties(self.xml("docProps/core.xml")) if self.has("docProps/core.xml") else {}

    def drawn_text(self, part: str) -> list[str]:
        """The paragraphs in a drawing's or a diagram's shapes."""
        paragraphs = (
            "".join(" " if name(t) == "br" else t.text or "" for t in p.iter("{*}t", "{*}br"))
            for p in self.xml(part).iter("{*}p")
        )
        return [paragraph for paragraph in paragraphs if paragraph.strip()]
