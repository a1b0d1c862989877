"""Dovecot on loopback, with one user and a certificate of its own."""

import grp
import imaplib
import ipaddress
import os
import pwd
import shutil
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.needs import program
from support.postgres import free_port

USER, PASSWORD = "ap@example.com", "qu@gga/é9"
CONFIG = """\
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
default_login_user = {owner}
default_internal_user = {owner}
default_internal_group = {group}
first_valid_uid = 1
auth_failure_delay = 0
mail_location = maildir:{folder}/mail
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={owner} gid={group} home={folder}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


@contextmanager
def server():
    """Gives its `port`, its `certificate` file, and `client()` for a logged-in connection."""
    dovecot = program("dovecot", also_in=["/usr/sbin"])
    folder, port = Path(tempfile.mkdtemp(prefix="dovecot-")), free_port()
    # It keeps no mail as root.
    owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    group = grp.getgrgid(owner.pw_gid).gr_name
    shutil.chown(folder, owner.pw_name)
    _certify(folder)
    (folder / "users").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n", "utf-8")
    config = CONFIG.format(folder=folder, port=port, owner=owner.pw_name, group=group)
    (folder / "config").write_text(config)
    trust = ssl.create_default_context(cafile=folder / "certificate.pem")

    def client():
        for _ in range(200):
            try:
                connection = imaplib.IMAP4_SSL("127.0.0.1", port, ssl_context=trust)
            except ConnectionRefusedError:
                time.sleep(0.05)
                continue
            connection.authenticate("PLAIN", lambda _: f"\0{USER}\0{PASSWORD}".encode())
            return connection
        raise TimeoutError("Dovecot did not start")

    with subprocess.Popen([dovecot, "-F", "-c", folder / "config"]) as process:
        try:
            yield SimpleNamespace(port=port, certificate=folder / "certificate.pem", client=client)
        finally:
            process.terminate()
    shutil.rmtree(folder, ignore_errors=True)


def _certify(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day, pem = timedelta(days=1), serialization.Encoding.PEM
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = draft.add_extension(address, critical=False).sign(key, hashes.SHA256())
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(pem))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "key.pem").write_bytes(key.private_bytes(pem, *plain))
