"""Requests of a `logic.service`. Time limits are counted here, in steps, so that a replay meets them too."""

from magicengine.script import *

from .devices import HELD


@node("logic.service", "${}")
class Service:
    number: int
    port: int  # The address of its reply: whether one is given, whether it is a success, and its value.
    timeout: int  # 0 for a message, which waits for nothing.
    repeats: bool  # Whether it may be asked again while it waits.
    left: int  # Steps until it fails. It is 0 unless it waits.
    outcome: int  # 1 for a success, and -1 for a failure.
    is_seen: bool  # An outcome lasts until logic has seen it, since an advert often pauses the machine that waits.
    value: int


services: list[Service] = table("services")
asked: list[int] = scratch("request")


@extern
def tell_host() -> None: ...


def step() -> None:
    for service in services:
        if service.is_seen:
            service.outcome, service.is_seen = 0, False
        if memory[service.port] & HELD != 0 and (service.left > 0 or service.timeout == 0):
            service.outcome = 1 if memory[service.port + 1] != 0 else -1
            service.value = memory[service.port + 2]
            service.left = 0
        elif service.left > 0:
            service.left -= 1
            if service.left == 0:
                service.outcome = -1
                service.value = 0


@public
def request(service: Service, value: int = 0) -> None:
    """Asks the host. It does nothing while a sign-in, a share or an advert is still `awaiting` its reply."""
    if service.left == 0 or service.repeats:
        service.left = service.timeout
        service.is_seen = service.is_seen or service.timeout > 0
        asked[0] = service.number
        asked[1] = value
        tell_host()


@public
def awaiting(service: Service) -> bool:
    """Whether it has been asked, and has neither succeeded nor failed."""
    return service.left > 0


@public
def succeeded(service: Service) -> bool:
    """Whether a request has succeeded, or a message has arrived. Once that is seen, it is true for only that step."""
    service.is_seen = service.is_seen or service.outcome > 0
    return service.outcome > 0


@public
def failed(service: Service) -> bool:
    """Whether a request has failed, or run out of time. Once that is seen, it is true for only that step."""
    service.is_seen = service.is_seen or service.outcome < 0
    return service.outcome < 0


@public
def reply(service: Service) -> int:
    """The number that came with its last reply or message."""
    return service.value
