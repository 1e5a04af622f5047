"""What behaviour asks of `particles` nodes. The players read it after each step, and nothing comes back."""

from magicengine.script import *

from ..collision.frames import summed_position


class Emitter(Actor):
    is_emitting: bool

    @public
    @property
    def emitting(self) -> bool:
        """Whether a `particles` node gives off its `rate`. Those that it has given off live on."""
        return self.is_emitting

    @emitting.setter
    def emitting(self, emitting: bool) -> None:
        self.is_emitting = emitting


@dataclass
class Burst:
    emitter: Actor
    count: int
    has_point: bool
    point: Vec3  # With no point, `settle` makes it the way back from where the node ends the step.


tally: list[int] = scratch("burst tally")  # Steps, so that the players take no burst twice, and this step's bursts.
bursts: list[Burst] = scratch("bursts")


@public
def burst(emitter: Actor, count: int = -1) -> None:
    """Has a `particles` node give off so many at once, or with -1, as many as its `burst` says."""
    ask(Burst(emitter, count, False, summed_position(emitter)))


@public
def burst_at(emitter: Actor, point: Vec3, count: int = -1) -> None:
    """As `burst`, from a point in the world. The node stays where it is."""
    ask(Burst(emitter, count, True, point))


def ask(wanted: Burst) -> None:
    if tally[1] < len(bursts):
        bursts[tally[1]] = wanted
        tally[1] += 1


def settle() -> None:
    """A coin may burst, and be moved or spawned elsewhere in the same step."""
    for i in range(tally[1]):
        asked = bursts[i]
        if not asked.has_point:
            asked.point = asked.point - summed_position(asked.emitter)


def clear() -> None:
    tally[0] += 1
    tally[1] = 0
