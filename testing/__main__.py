"""Serves until stopped, for rehearsing a night: `python -m sourcemark.testing`."""

import contextlib
import hashlib
import signal
import threading

import click

from sourcemark.testing import Call, Error, Expired, Server

_SHARE = click.FloatRange(0, 1)


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes a free one.")
@click.option("--error-rate", type=_SHARE, default=0.0, help="Share of requests that error.")
@click.option("--expire-rate", type=_SHARE, default=0.0, help="Share of requests that expire.")
@click.option("--batch-seconds", type=click.FloatRange(0), default=0.0, help="A batch's time.")
@click.option("--seed", type=int, default=0, help="Chooses which requests fail.")
def main(port: int, error_rate: float, expire_rate: float, batch_seconds: float, seed: int) -> None:
    """Stand in for the Anthropic API on 127.0.0.1. This is a test server, not a model."""
    if error_rate + expire_rate > 1:
        raise click.UsageError("--error-rate and --expire-rate add up to more than 1; lower one.")

    def respond(call: Call) -> Error | Expired | None:
        # Drawn from the request, so that a seed fails the same ones in whatever order they come.
        digest = hashlib.sha256(f"{seed} {call.seen} {call.text}".encode()).digest()
        draw = int.from_bytes(digest[:4]) / 2**32
        if draw < error_rate:
            return Error("overloaded_error", "Overloaded")
        return Expired() if draw < error_rate + expire_rate else None

    server = Server(
        respond if error_rate or expire_rate else None,
        batch_seconds=batch_seconds,
        seed=seed,
        port=port,
        keep_params=False,
    )
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(server)
        except OSError as error:
            message = f"cannot listen on port {port}: {error.strerror}. Choose another --port."
            raise click.UsageError(message) from error
        stopped = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopped.set())
        for name, value in server.env.items():
            click.echo(f"export {name}={value}")
        stopped.wait()


if __name__ == "__main__":
    main()
