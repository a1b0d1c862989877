"""The version of all that turns a quote into a value, which each proof records."""

from sourcemark.extract.proof import prove
from sourcemark.normalize import version

PROVER = f"{version.VERSION}.{prove.VERSION}"
