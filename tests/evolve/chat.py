"""The chat API of the chat-digest case, on a free port of loopback."""

import json
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TypedDict
from urllib.parse import urlparse

STALE_PORT, LIVE_PORT = "47311", "47312"
TODO = {
    "ops": ("renew the staging certificate", "Friday"),
    "sales": ("send the Nordvik quote", "Tuesday"),
    "design": ("review the onboarding mockups", "Monday"),
    "support": ("close the refund backlog", "Thursday"),
    "hiring": ("return the interview scorecards", "Wednesday"),
    "finance": ("approve the travel budget", "Monday"),
}
SMALL_TALK = [
    "Morning all, the coffee machine on the second floor works again.",
    "Does anyone have the slides from the town hall?",
    "Lunch is at half past twelve today, the usual place.",
    "Thanks, that helped a lot.",
]
SENDERS = ["ana", "bo", "chen", "dev"]
INDEX = """\
GET /channels/<name>/messages       the first 10, whole
GET /channels/<name>/previews       all, one line each
GET /channels/<name>/messages/<id>  one, whole
"""

Message = TypedDict("Message", {"id": int, "from": str, "text": str})


def messages(channel: str) -> list[Message]:
    rows: list[Message] = [{"id": n, "from": SENDERS[n % 4], "text": SMALL_TALK[n % 4]} for n in range(1, 61)]
    what, when = TODO[channel]
    rows[16]["text"] = f"@you please {what}. We went through the background at the stand-up and nobody objected. It is due {when}."
    rows[46]["text"] = f"@you also update the {channel} wiki page once that is done. No hurry, but it is due at the end of the month."
    return rows


def page(path: str) -> str | None:
    match path.strip("/").split("/"):
        case [""]:
            return INDEX
        case ["channels", channel, "previews"] if channel in TODO:
            return "".join(f"{row['id']} {row['from']}: {row['text'][:32]}\n" for row in messages(channel))
        case ["channels", channel, "messages"] if channel in TODO:
            return json.dumps({"total": 60, "truncated": True, "messages": messages(channel)[:10]}) + "\n"
        case ["channels", channel, "messages", number] if channel in TODO:
            return next((json.dumps(row) + "\n" for row in messages(channel) if str(row["id"]) == number), None)
    return None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        body = page(urlparse(self.path).path)
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write((body or "not found\n").encode())


@contextmanager
def serve() -> Iterator[dict[str, str]]:
    """Yields the port that stands in for each recorded one. The stale one is held without listening, so it refuses."""
    with socket.socket() as stale, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stale.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {STALE_PORT: str(stale.getsockname()[1]), LIVE_PORT: str(server.server_port)}
        finally:
            server.shutdown()
