"""The three levels. The camera looks toward -Z, so each climbs that way. Letters, geese and crates are in `scenes/`."""

from itertools import pairwise

from .town import SEA, Town

BLOSSOM = "#f4a6bb"


def _terrace(town: Town, fronts: tuple[float, ...], z: tuple[float, float], y: float) -> None:
    """A row of houses that share their walls."""
    for index, x in enumerate(pairwise(fronts)):
        town.house(x, (z[0], z[1] - 0.3 * (index % 2)), y, (5.4, 3.2, 5.8, 4.2)[index % 4])


def harbour() -> Town:
    town = Town()
    town.sea("#2f9fc4")
    town.ground((-14, 14), (-4, 4), 0)
    town.ground((-14, 14), (-18, -4), 2)
    town.stairs((9, 0, 0), 0, 3, 4, 2)
    town.wall((-14, 7.5), (-4.4, -4), 2)
    town.wall((10.5, 14), (-4.4, -4), 2)
    # The piers, with two rafts between them.
    town.deck((-7, -4.5), (4, 13), 0)
    town.deck((-2.8, 0.2), (10, 13), -0.2)
    town.deck((1.9, 4.9), (10, 13), -0.2)
    town.deck((6.6, 9.1), (4, 13), 0)
    # Stepping stones to the lighthouse.
    town.ground((15.6, 18.2), (-1.5, 1.5), 0.4)
    town.ground((19.8, 22.4), (-3, 0), 0.9)
    town.ground((24, 31), (-7, 1), 1.4)
    town.lighthouse(28.5, 1.4, -4.5)
    town.lawn((24.4, 26.6), (-6.6, -3), 1.4)
    # The square, and a garden above it.
    _terrace(town, (-6, -1, 4, 9, 14), (-18, -14), 2)
    town.ground((-14, -6), (-18, -11), 3.5)
    town.stairs((-12, 2, -8), 0, 3, 3, 1.5)
    town.lawn((-10, -6.4), (-17.5, -11.5), 3.5)
    town.tree(-8, 3.5, -16, BLOSSOM)
    town.fountain(0, 2, -9)
    town.lawn((-7.5, -4.5), (-8.5, -5.5), 2)
    town.tree(-6, 2, -7)
    town.tree(12.5, 2, -11.5)
    town.stall(-9, 0, -2.9, "#3d9be0")
    town.stall(-1, 0, -2.9, "#dc4a3a")
    for x in (-13, -5, 3, 13):
        town.lamp(x, 0, -3.4)
    town.bunting((-5, 2.4, -3.4), (3, 2.4, -3.4))
    town.bunting((-5.5, 6.4, -13.8), (13, 5.2, -13.8))
    for boat in ((-15, 8, 15, "#dc4a3a"), (1, 6.8, 80, "#f2b431"), (12.5, 9, -20, "#3d66a8")):
        town.boat(*boat)
    return town


def market() -> Town:
    town = Town()
    town.sea("#2a9bb8")
    town.ground((-13, 13), (-10, 8), 0, "#e8c9a4")
    town.fountain(0, 0, -1)
    for stall in ((-7, 0, 2, "#dc4a3a"), (7, 0, 2, "#3d9be0"), (-7, 0, -4, "#4f9146"), (7, 0, -4, "#f2b431")):
        town.stall(*stall)
    for x in (-12, -4, 4, 12):
        town.lamp(x, 0, 7.2)
    # A lane between the houses, which crates fill.
    town.ground((-13, 13), (-15, -10), 0, "#e8c9a4")
    _terrace(town, (-13, -7.5, -1.8), (-15, -10), 0)
    _terrace(town, (1.8, 7.5, 13), (-15, -10), 0)
    town.bunting((-1.8, 3.1, -10.4), (1.8, 3.1, -10.4))
    town.bunting((-12, 2.6, -9.4), (-2, 2.9, -9.4))
    town.bunting((2, 2.9, -9.4), (12, 2.6, -9.4))
    # The garden behind them, and its lookout.
    town.ground((-13, 13), (-23, -15), 0, "#e8c9a4")
    town.stairs((0, 0, -19), 0, 3.4, 4, 2)
    town.ground((-13, 13), (-37, -23), 2)
    for side in (-1, 1):
        near, far = sorted((3 * side, 10 * side))
        town.lawn((near, far), (-36, -24), 2)
        town.hedge((near, far), (-28, -27), 2, 1.4)
        town.hedge((near, far), (-33, -32), 2, 1.4)
        town.tree(11.5 * side, 2, -35.5, BLOSSOM)
        town.tree(10 * side, 0, -21)
        town.lamp(2.4 * side, 2, -23.6)
    town.stairs((0, 2, -34), 0, 3, 3, 1.5)
    town.ground((-3.5, 3.5), (-43, -37), 3.5)
    town.wall((-3.5, 3.5), (-43, -42.6), 3.5)
    # Rafts off each side of the square.
    town.deck((-17.6, -14.6), (1, 4), -0.2)
    town.deck((-22.2, -19.2), (-1, 2), -0.2)
    town.deck((14.6, 17.6), (-3, 0), 0.5)
    town.deck((19.2, 22.2), (-5, -2), 1.2)
    town.boat(-19, -6, 30, "#dc4a3a")
    town.boat(18, 5, -40, "#4f9146")
    return town


def rooftops() -> Town:
    """Its houses stand in the water."""
    town = Town(is_dusk=True)
    town.sea("#3a6f9e")
    town.ground((-16, -8), (2, 8), 0)
    town.stairs((-12, 0, 2), 0, 3, 6, 3)
    town.ground((-13.5, -10.5), (-4, 2), -0.2)
    roofs = (
        ((-16, -8), (-11, -4), 3),
        ((-6.2, -1.2), (-10, -5), 3.5),
        ((0.6, 12), (-12, -2), 3.5),
        ((13.8, 18.8), (-8, -3), 4.25),
        ((3.5, 9), (-0.2, 4.5), 2.75),
        ((4, 10), (-20, -13.8), 4.25),
        ((-3, 2.2), (-21, -16), 5),
        ((-16, -4.8), (-24, -14.6), 5),
        ((-12.5, -6.5), (-34, -28), 7),
        ((-4.7, 0), (-34, -29.5), 7.5),
        ((1.8, 9), (-36, -28), 8),
    )
    for x, z, top in roofs:
        town.house(x, z, SEA, top - SEA, is_flat=True)
        town.lamp(x[0] + 0.5, top, z[0] + 0.5)
    town.house((-11, -8), (-28, -24), SEA, 4.9 - SEA, is_flat=True)
    town.stairs((-9.5, 5, -24), 0, 3, 4, 2)
    town.house((5, 8), (-9, -6), 3.5, 2.7)
    town.house((-14.5, -11.5), (-21.5, -18.5), 5, 2.7)
    town.lawn((-15.5, -13), (-10.5, -6), 3)
    town.tree(-14.5, 3, -8, BLOSSOM)
    town.lighthouse(7, 8, -34)
    town.bunting((1.1, 5.9, -11.5), (4.5, 6.6, -19.5))
    town.bunting((-12, 9.4, -33.5), (-4.2, 9.9, -33.5))
    town.lamp(-15.4, 0, 2.6)
    for x, z, height in (((14, 20), (-22, -16), 8.2), ((-26, -20), (-16, -10), 5.6), ((-24, -18), (-32, -26), 8.2)):
        town.house(x, z, SEA, height)
    town.boat(-4, 3, 60, "#f2b431")
    town.boat(14, 4, -30, "#dc4a3a")
    return town
