"""The heads that a workspace's runs have signed, a line each in `heads.jsonl`."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import orjson
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sourcemark.audit.signatures import is_signed, spelt
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger import chain
from sourcemark.ledger.chain.merkle import Frontier, Subtree, leaf
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.stamps import now

FILE = "heads.jsonl"


class SignedHead(NamedTuple):
    at: str
    signer: str
    tree: Frontier

    @property
    def place(self) -> str:
        return f"the head of {self.at}"


def _statement(at: str, tree: Frontier) -> bytes:
    return f"sourcemark head {tree.root()} of {tree.end} events at {at}".encode()


def signed_heads(ledger: Ledger) -> Iterator[SignedHead | None]:
    """Oldest first, with None for a line that is not what its signer signed."""
    path = ledger.workspace / FILE
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            noted = orjson.loads(line)
            tree = Frontier(Subtree(n, bytes.fromhex(hashed)) for n, hashed in noted["subtrees"])
            signature = bytes.fromhex(noted["signature"])
            holds = is_signed(noted["signer"], signature, _statement(noted["at"], tree))
            holds &= (noted["events"], noted["head"]) == (tree.end, tree.root())
        except (ValueError, TypeError, LookupError):
            holds = False
        yield SignedHead(noted["at"], noted["signer"], tree) if holds else None


def sign_head(ledger: Ledger, key: Ed25519PrivateKey) -> None:
    """Only new events are added to the tree last signed, so a rebuilt past is never signed."""
    signer = spelt(key.public_key())
    with ledger.lock("heads"):
        own = [each.tree for each in signed_heads(ledger) if each and each.signer == signer]
        tree = own[-1] if own else Frontier()
        with ledger.reading() as db:
            if (last := chain.head(db)[0]) < tree.end:
                raise ConfigError("the chain ends before its signed head; run `verify --key`")
            if last == tree.end:
                return
            for event in chain.stream(db, after=tree.end):
                tree.add(leaf(chain.entry_of(event)))
        noted = {"at": (at := now()), "events": tree.end, "head": tree.root(), "signer": signer}
        noted["signature"] = key.sign(_statement(at, tree)).hex()
        noted["subtrees"] = [(events, hashed.hex()) for events, hashed in tree.subtrees]
        (path := ledger.workspace / FILE).touch(mode=0o600)
        with path.open("ab") as file:
            file.write(orjson.dumps(noted) + b"\n")
            file.flush()
            os.fsync(file.fileno())
