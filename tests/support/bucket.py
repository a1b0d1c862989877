"""An S3-compatible server on loopback, with small pages, which can be made to misbehave."""

import logging
import os
import threading
from contextlib import contextmanager
from functools import cache

from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

KEYS_A_PAGE = 3


class Bucket:
    """`downloads` has the keys that were fetched. `fault` may answer in the server's place."""

    def __init__(self, app):
        self.app, self.downloads, self.fault, self.name = app, [], None, None

    def __call__(self, environ, start):
        request = Request(environ, shallow=True)
        if request.method == "GET" and (key := request.path[1:].partition("/")[2]):
            self.downloads.append(key)
        return ((self.fault and self.fault(request)) or self.app)(environ, start)

    def put(self, key, content):
        self.files.pipe_file(f"{self.name}/{key}", content.encode())

    def delete(self, key):
        self.files.rm_file(f"{self.name}/{key}")


def refusal(status, code):
    body = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>"
    return Response(body, status, mimetype="application/xml")


@contextmanager
def server(patch):
    """The credentials are given, and every other place where a client looks for some is shut."""
    for name in [each for each in os.environ if each.startswith(("AWS_", "FSSPEC_"))]:
        patch.delenv(name)
    settings = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "dummy")
    settings |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
    settings |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
    settings |= {"MOTO_S3_DEFAULT_MAX_KEYS": str(KEYS_A_PAGE), "no_proxy": "127.0.0.1"}
    for name, value in settings.items():
        patch.setenv(name, value)
    import s3fs
    from aiobotocore import session
    from moto.moto_server.werkzeug_app import create_backend_app

    # Each new session would parse the description of the service again.
    patch.setattr(session, "AioSession", cache(session.AioSession))
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    bucket = Bucket(create_backend_app("s3"))
    with make_server("127.0.0.1", 0, bucket, threaded=True) as http:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{http.server_port}")
        bucket.files = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield bucket
        finally:
            http.shutdown()
