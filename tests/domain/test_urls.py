"""What is left of a URL when it is stored or shown."""

import pytest

from sourcemark.domain.urls import Url, public


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("imaps://ap@corp.example:SECRET@host:993/INBOX", "imaps://ap@corp.example@host:993/INBOX"),
        ("sftp://me:S@E/C#R?ET@host/inbox", "sftp://me@host/inbox"),
        ("zip://::sftp://me:SECRET@host/a.zip", "zip://::sftp://me@host/a.zip"),
        ("https://SECRET@host/a.pdf?sig=SECRET", "https://host/a.pdf"),
        ("postgresql://h/d?password=SECRET&sslmode=require", "postgresql://h/d?sslmode=require"),
        ("postgresql+psycopg://me:SECRET@[::1]:5432/d", "postgresql+psycopg://me@[::1]:5432/d"),
        *[(same, same) for same in ("sftp://host:22/a@b", "s3://b/a:b@c", "inbox/a:b@c?d")],
    ],
)
def test_secrets_go_and_the_rest_stays(given, shown):
    assert public(given) == shown


@pytest.mark.parametrize(
    "words", ["status --workspace", "audit --out", "verify", "eval --spec invoice", "run . --spec"]
)
def test_a_url_where_only_a_path_will_do_is_refused_without_its_password(desk, words):
    if words == "audit --out":
        desk.bills(1)
        desk.run()
    result = desk.cli(*words.split(), "memory://me:SECRET@host/a")
    assert result.exit_code == 2 and "memory://me@host/a is a URL" in result.stderr


def test_a_file_url_with_a_password_is_refused_without_it(desk):
    result = desk.cli("run", "file://me:SECRET@host/inbox", "--spec", "invoice")
    assert result.exit_code == 2 and "file://me@host/inbox names a file" in result.stderr


def test_a_drivers_message_loses_the_secrets_too():
    url = Url("sftp://me:a%2Fb9@host/inbox")
    said = url.without_secrets(f"a/b9 is wrong for {url.whole} at https://host/x?sig=abc")
    assert said == "… is wrong for sftp://me@host/inbox at https://host/x"
    assert "b9" not in repr(url)
