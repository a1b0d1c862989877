"""Ed25519 keys, from the PEM files that OpenSSL writes, and checking a signature."""

import os

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import on_disk

PASSWORD = "SOURCEMARK_KEY_PASSWORD"
_LONGEST_PEM = 65_536


def private_key(path: str) -> Ed25519PrivateKey:
    pem, key = _pem(path), None
    locked = b"ENCRYPTED" in pem
    try:
        key = load_pem_private_key(pem, os.fsencode(os.getenv(PASSWORD, "")) if locked else None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        if locked:
            raise ConfigError(f"{path} is encrypted; put its password in {PASSWORD}") from None
    if isinstance(key, Ed25519PrivateKey):
        return key
    raise ConfigError(
        f"{path} is not an Ed25519 private key in PEM; "
        "make one with `openssl genpkey -algorithm ed25519 -out KEY.pem`"
    )


def public_key(path: str) -> Ed25519PublicKey:
    try:
        if isinstance(key := load_pem_public_key(_pem(path)), Ed25519PublicKey):
            return key
    except (ValueError, UnsupportedAlgorithm):
        pass
    raise ConfigError(
        f"{path} is not an Ed25519 public key in PEM; "
        "the signer makes it with `openssl pkey -in KEY.pem -pubout -out KEY.pub`"
    )


def _pem(path: str) -> bytes:
    try:
        with on_disk(path).open("rb") as file:
            return file.read(_LONGEST_PEM)
    except OSError as error:
        raise ConfigError(f"the key {path} cannot be read: {error.strerror}") from None


def spelt(key: Ed25519PublicKey) -> str:
    return key.public_bytes_raw().hex()


def is_signed(signer: str, signature: bytes, message: bytes) -> bool:
    """`signer` is a public key, as `spelt` gives it."""
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(signer)).verify(signature, message)
    except InvalidSignature:
        return False
    return True
