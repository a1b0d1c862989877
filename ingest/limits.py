"""How much one file may ask for, and which files are not documents at all."""

import re

MIB = 1024 * 1024

# Above a 1,000-page colour scan. A file is held whole in memory while it is read.
MAX_FILE_BYTES = 512 * MIB
# Five times the longest filings and data-room bundles.
MAX_PAGES = 10_000
# A full Excel sheet of 1,048,576 rows, at 200 characters a row.
MAX_CHARACTERS = 250_000_000
# A mail forwarded many times over, around an archive of archives, is about half as deep.
MAX_NESTING = 16
# The attachments and archive members of one file, at every depth together.
MAX_MEMBERS = 20_000
# What they may come to once unpacked, since all are held until the file has been read. It also
# bounds the XML inside an Office file.
MAX_EXPANDED_BYTES = 1024 * MIB
# For a file, or for each page of one whose reader reports its progress.
MAX_SECONDS = 300.0
# What a worker may hold: the largest file, its members and their text.
MAX_MEMORY_BYTES = 4096 * MIB

_LITTER = re.compile(
    r"~\$.*|\.~lock\..*#|~wrl\d+\.tmp|\._.*|\.ds_store|(eh)?thumbs\.db|desktop\.ini|__macosx"
    r"|\.localized|icon\r|\.spotlight-v100|\.trashes|\.fseventsd|\.temporaryitems"
    r"|\$recycle\.bin|system volume information|\.gitkeep|.*:zone\.identifier",
    re.IGNORECASE | re.DOTALL,
)


def is_litter(name: str) -> bool:
    """Whether a name, or any folder on a relative path, is a lock file or the system's own."""
    return any(_LITTER.fullmatch(part) for part in re.split(r"[/\\]", name))
