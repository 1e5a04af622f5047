"""Trees, shrubs and rocks."""

import numpy as np

from .kit import CLAY, DARK_WOOD, FLOWERS, LEAF, PINK, STONE, Kit, Model, ball, box, drum, pick

kit = Kit()


@kit.piece("tree broadleaf", {"green": LEAF, "blossom": PINK, "autumn": "#eba43a"}, solid=[0.4, 2.6, 0.4])
def tree(model: Model, paint: str) -> None:
    """A tree with a round crown."""
    model.add(drum((0, 0, 0), 0.2, 2.6, top=0.12, sides=5), "#8a5d3b", foot=0.6)
    for centre, radius in (((0, 3.7, 0), 1.15), ((0.55, 3, 0.3), 0.8), ((-0.5, 3.05, -0.3), 0.85)):
        model.add(ball(centre, (radius, radius * 0.85, radius), 18), paint, vary=0.2, foot=0.5)


@kit.piece("tree conifer", solid=[1.6, 3, 1.6])
def pine(model: Model) -> None:
    """A pine or fir, in three tiers."""
    model.add(drum((0, 0, 0), 0.2, 1.4, sides=5), DARK_WOOD, foot=0.6)
    for y, radius in ((1.2, 1.5), (2.5, 1.15), (3.7, 0.8)):
        model.add(drum((0, y, 0), radius, 2.1, top=0, sides=7), "#3f8a58", foot=0.5)


@kit.piece("tree conifer", solid=[1, 3, 1])
def cypress(model: Model) -> None:
    """A tall, narrow evergreen."""
    model.add(drum((0, 0, 0), 0.14, 0.8, sides=5), DARK_WOOD, foot=0.6)
    model.add(ball((0, 2.9, 0), (0.8, 2.4, 0.8), 24), "#4c9150", foot=0.45)


@kit.piece("shrub bamboo", solid=[0.5, 2.4, 0.5])
def bamboo(model: Model) -> None:
    """A clump of bamboo canes."""
    for index in range(5):
        height = model.chance.uniform(2.4, 3.5)
        with model.at((0, 0, 0), index * 72), model.at((0, 0.01, 0.15), pitch=4):
            model.add(drum((0, 0, 0), 0.04, height, sides=3), "#9cc45a", foot=0.6)
            for y in (height - 0.9, height - 0.1):
                model.add(ball((0, y, 0), (0.3, 0.5, 0.3), 7), "#74b84e", vary=0.35)


@kit.piece("shrub bush", {"plain": (), "flowering": FLOWERS})
def bush(model: Model, paint: tuple[str, ...]) -> None:
    """A low, round shrub."""
    model.add(ball((0, 0.45, 0), (0.65, 0.45, 0.6), 18), "#5da548", foot=0.5)
    for turn, colour in zip(np.linspace(0, 5, len(paint)), paint, strict=True):
        model.add(ball((0.36 * np.cos(turn), 0.76, 0.33 * np.sin(turn)), 0.13, 6), colour)


@kit.piece("rock")
def rock(model: Model) -> None:
    """A boulder, with a smaller stone beside it."""
    model.add(ball((-0.15, 0.4, 0), (0.6, 0.4, 0.5), 11), "#a9a9a4", foot=0.55)
    model.add(ball((0.5, 0.2, 0.2), (0.3, 0.2, 0.3), 8), "#b9b6ad", foot=0.55)


@kit.piece("planter flowers")
def planter(model: Model) -> None:
    """A stone trough of flowers."""
    model.add(box((0, 0, 0), (1.2, 0.4, 0.42), top=1.1), STONE, foot=0.6)
    model.add(ball((0, 0.48, 0), (0.66, 0.2, 0.22), 12), LEAF, foot=0.6)
    for x in (-0.4, -0.12, 0.15, 0.42):
        model.add(ball((x, 0.66, 0), 0.13, 6), pick(model, FLOWERS))


@kit.piece("plant pot")
def potted_plant(model: Model) -> None:
    """A leafy house plant in a clay pot."""
    model.add(drum((0, 0, 0), 0.14, 0.32, top=0.2, sides=6), CLAY, foot=0.6)
    for index in range(5):
        with model.at((0, 0.3, 0), index * 72, pitch=14):
            model.add(ball((0, 0.36 + index * 0.03, 0), (0.12, 0.38 + index * 0.03, 0.05), 7), LEAF, vary=0.4)
