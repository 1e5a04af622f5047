"""The walls of a flat. They are seen from both sides."""

from .kit import WHITE, WOOD, Kit, Model, between, box, pane

kit = Kit()
_HEIGHT, _THICK = 2.3, 0.12
_PLASTER, _CUT = "#f6eddd", "#5b5560"


def _plaster(model: Model, left: float, right: float, foot: float = 0) -> None:
    """Its top is dark, like the cut in a plan."""
    model.add(
        between((left, foot, -_THICK / 2), (right, _HEIGHT - 0.02, _THICK / 2)), _PLASTER, foot=1 if foot else 0.8
    )
    model.add(between((left, _HEIGHT - 0.02, -_THICK / 2), (right, _HEIGHT, _THICK / 2)), _CUT)


@kit.piece("indoor wall plain", size=[1.6, _HEIGHT, _THICK])
def partition(model: Model) -> None:
    """A blank wall between rooms."""
    _plaster(model, -0.8, 0.8)


@kit.piece("indoor wall window", size=[1.6, _HEIGHT, _THICK])
def curtained_window(model: Model) -> None:
    """The window of a room, with curtains on the inside."""
    _plaster(model, -0.8, 0.8)
    for yaw in (0, 180):
        with model.at((0, 0, 0), yaw):
            model.add(pane(0, 0.95, 1.1, 1.1, _THICK / 2 + 0.005), WHITE)
            for x in (-0.255, 0.255):
                model.add(pane(x, 1.01, 0.47, 0.98, _THICK / 2 + 0.01), "#a5d8f3", foot=0.7)
    with model.at((0, 0, 0), 180):
        for x in (-0.58, 0.58):
            model.add(pane(x, 0.8, 0.26, 1.32, _THICK / 2 + 0.015), "#e2705c", foot=0.7)


@kit.piece("indoor wall doorway", size=[1.4, _HEIGHT, _THICK])
def doorway(model: Model) -> None:
    """An opening in a wall, in a wooden frame."""
    for side in (-1, 1):
        _plaster(model, *sorted((0.62 * side, 0.7 * side)))
        model.add(box((0.59 * side, 0, 0), (0.06, 2.04, _THICK + 0.02)), WOOD)
    model.add(box((0, 2.04, 0), (1.24, 0.06, _THICK + 0.02)), WOOD)
    _plaster(model, -0.62, 0.62, 2.1)
