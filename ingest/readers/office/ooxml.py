"""The package around an office file: its parts, their links, and its properties."""

import posixpath
import re
import zipfile
from typing import IO, NamedTuple
from urllib.parse import unquote

from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.archives.zip import open_archive, unpack
from sourcemark.ingest.readers.markup import Element, attributes, name, parse, properties
from sourcemark.ingest.readers.office.output import CHARTS, OBJECT, OfficeOutput, centimetres

_EMU_PER_CM = 360_000
YES = ("1", "true")


def _area_of(picture: Element) -> float:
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
    """`output` gets whatever is read from it."""

    def __init__(self, data: bytes) -> None:
        self.output, self._archive = OfficeOutput(), open_archive(data)
        self._members = {
            member.filename.replace("\\", "/").lower(): member
            for member in self._archive.infolist()
        }

    def _member(self, part: str) -> zipfile.ZipInfo:
        if not self.has(part):
            raise Unreadable("it is corrupt: one of its parts is missing")
        return self._members[part.lower()]

    def has(self, part: str) -> bool:
        return part.lower() in self._members

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._member(part))

    def content(self, part: str) -> bytes:
        return unpack(self._archive, self._member(part))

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
                kind, inner = link.get("Type", "").rpartition("/")[2], posixpath.normpath(target)
                links[link.get("Id", "")] = Relationship(kind, inner.lstrip("/"))
        return links

    def linked(self, part: str, *kinds: str) -> list[str]:
        """The parts of these kinds that it links to, and that are there."""
        links = self.links(part).values()
        return [link.part for link in links if link.kind in kinds and self.has(link.part)]

    def main_part(self, usual: str) -> str:
        return next(iter(self.linked("", "officeDocument")), usual)

    def finished(self, part: str = "docProps/core.xml") -> ReaderOutput:
        """The output, with the properties that this part gives."""
        return self.output.finished(properties(self.xml(part)) if self.has(part) else {})

    def follow(self, element: Element, links: dict[str, Relationship]) -> list[str]:
        """Put the picture or file that an element shows in the output. A diagram gives lines."""
        given = attributes(element)
        link = links.get(given.get("embed") or given.get("dm") or given.get("id", ""))
        if link is None or not self.has(link.part):
            return []
        match link.kind:
            case "image":
                self.output.add_picture(link.part, self.content(link.part), _area_of(element))
            case "package" | "aFChunk":
                self.output.add_file(link.part, self.content(link.part))
            case "diagramData":
                return self.drawn_text(link.part)
            case "oleObject":
                self.output.lacks(OBJECT)
            case _:
                self.output.remark(CHARTS)
        return []

    def drawn_text(self, part: str) -> list[str]:
        """The paragraphs in a drawing's or a diagram's shapes."""
        paragraphs = (
            "".join(" " if name(t) == "br" else t.text or "" for t in p.iter("{*}t", "{*}br"))
            for p in self.xml(part).iter("{*}p")
        )
        return [paragraph for paragraph in paragraphs if paragraph.strip()]
