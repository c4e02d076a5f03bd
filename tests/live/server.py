"""The scripted model's HTTP endpoint, on loopback."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Response:
    body: str
    content_type: str = "application/json"
    status: int = 200


NOT_FOUND = Response("{}", status=404)


def event_stream(events: Iterable[Json]) -> Response:
    """Server-sent events, each named after its `type` if it has one."""

    def frame(event: Json) -> str:
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return Response("".join(map(frame, events)), "text/event-stream")


class ModelServer(ThreadingHTTPServer):
    """Hands each request's path and JSON body (empty for a GET) to `respond`."""

    def __init__(self, respond: Callable[[str, Json], Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The body of every POST so far.
        self.requests: list[str] = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_GET(self) -> None:
        self._answer({})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.requests.append(body)
        self._answer(json.loads(body or "{}"))

    def _answer(self, request: Json) -> None:
        response = self.server.respond(self.path.partition("?")[0], request)
        body = response.body.encode()
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
