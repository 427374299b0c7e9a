"""A client for Leadline's HTTP calls, on the standard library alone. Copy it into your robot's code."""

import http.client
import json
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]
Outcome = Literal["skipped", "unreachable", "fault", "unknown"]


class LeadlineError(Exception):
    """The service refused a call."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


@dataclass(frozen=True)
class Request:
    """A pick that is lent to you: an item with its features, or else a distance."""

    id: int
    item: str | None
    features: Mapping[str, float | None]
    distance_mm: float | None


class Study:
    """One study on a service. Calls are retried through a restart, and a retry stores nothing twice."""

    def __init__(self, url: str, token: str, name: str, patience_s: float = 120) -> None:
        self._url = f"{url.rstrip('/')}/v1/studies/{urllib.parse.quote(name, safe='')}"
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._patience_s = patience_s
        # A proxy named in the environment must not see the token.
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def status(self) -> Json:
        return self._call("", None)

    def requests(self) -> Iterator[Request]:
        """Yields requests until the study ends, waiting through pauses, closed windows and an empty pool."""
        while True:
            reply = self._call("/ask", {"key": uuid.uuid4().hex})
            for pick in reply["requests"]:
                yield Request(pick["id"], pick.get("item"), pick.get("features", {}), pick.get("distance_mm"))
            if not reply["requests"]:
                if "retry_after_s" not in reply:
                    return
                time.sleep(min(reply["retry_after_s"], 60))

    def tell_label(self, request: Request, label: str) -> Json:
        return self._call("/tell", {"request": request.id, "label": label})

    def tell_reading(self, request: Request, true_mm: float, reading_mm: float) -> Json:
        return self._call("/tell", {"request": request.id, "true_mm": true_mm, "reading_mm": reading_mm})

    def tell_outcome(self, request: Request, outcome: Outcome) -> Json:
        """For a trial that gave no answer. A fault of the robot is not a failed grasp."""
        return self._call("/tell", {"request": request.id, "outcome": outcome})

    def renew(self, request: Request) -> Json:
        """Extends the lease, for a trial that takes longer than the study's `requests.lease_s`."""
        return self._call("/renew", {"request": request.id})

    def predict(self, rows: Sequence[Mapping[str, float | str | None]]) -> Json:
        """Lists of `probabilities`, `epistemic`, `aleatoric` and `verdict`, with an entry for each row."""
        return self._call("/predict", {"features": [dict(row) for row in rows]})

    def _call(self, path: str, body: Json | None) -> Json:
        data = None if body is None else json.dumps(body, allow_nan=False).encode()
        request = urllib.request.Request(self._url + path, data, self._headers)
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                with self._opener.open(request, timeout=self._patience_s) as response:
                    reply: Json = json.load(response)
                    return reply
            except urllib.error.HTTPError as refusal:
                if refusal.code not in (502, 503) or time.monotonic() > deadline:
                    raise _explain(refusal) from None
            except (OSError, http.client.HTTPException):
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.5)


def _explain(refusal: urllib.error.HTTPError) -> LeadlineError:
    if refusal.headers.get_content_type() != "application/json":
        return LeadlineError(refusal.code, "http", str(refusal))
    error = json.load(refusal)["error"]
    return LeadlineError(refusal.code, error["code"], error["message"])
