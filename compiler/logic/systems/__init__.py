"""Systems: the parts of the engine that add to the memory and the step of a scene that uses them, and of no other.

docs/internals/systems.md says how to write one.
"""

from ..system import Build, Call, System, Word, Words

__all__ = ["SYSTEMS", "Build", "Call", "System", "Word", "Words"]

# Modules of this folder, each with `system_of(build: Build) -> System | None`. A phase calls them in this order.
SYSTEMS = (
    "solids",  # These three move after all that is in the phase `motion`, and before all that watches them.
    "characters",
    "walkers",
    "cameras",
    "triggers",
    "interface",
    "axes",  # After the interface, whose joysticks push them.
    "services",
    "saves",
    "picking",
    "devices",
    "animation",
    "appearance",
    "particles",  # After `appearance`, so that a burst comes from where a thing is attached.
    "physics",
    "no_physics",
    "turns",
    "space",  # Last, since it is used by whatever names one of its fields.
)
