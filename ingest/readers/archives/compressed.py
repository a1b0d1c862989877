"""One file, or one tar archive, compressed by gzip, bzip2 or xz."""

import bz2
import gzip
import io
import lzma
import re

from sourcemark.ingest import limits
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.archives import tar
from sourcemark.ingest.readers.refusals import check_totals, too_large

_GZIP_NAME = re.compile(rb"\x1f\x8b\x08[\x08-\x0b].{6}([^\0]{1,255})\0", re.DOTALL)


def read(data: bytes) -> ReaderOutput:
    codec = {0x1F: gzip, 0x42: bz2, 0xFD: lzma}[data[0]]
    content = io.BytesIO()
    with codec.open(io.BytesIO(data)) as stream:
        content.write(head := stream.read(512))
        is_tar = head[257:262] == b"ustar"
        while content.write(stream.read(limits.MIB)):
            check_totals(1, content.tell())
            if not is_tar and content.tell() > limits.MAX_FILE_BYTES:
                raise too_large()
    if is_tar:
        return tar.read(content.getvalue())
    name = named[1].decode(errors="replace") if (named := _GZIP_NAME.match(data)) else ""
    return ReaderOutput(members=[(name, content.getvalue())])
