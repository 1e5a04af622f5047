"""Notes each request that a step makes of a service. It mirrors engine/web/systems/services.js."""

from collections.abc import Mapping
from typing import Any


class Driver:
    def __init__(self, session: Any, meta: Mapping[str, Any]) -> None:
        self._session, self._request = session, meta["request"]
        self._ids = [service["id"] for service in meta["services"]]

    def continue_from(self, earlier: "Driver") -> None:
        """All its state is in memory."""

    def run(self) -> None:
        number, value = self._session.memory[self._request : self._request + 2]
        self._session.requests.append((self._ids[number], value))
