"""The last screen, which keeps the best time."""

from magicengine.script import clicked, go, scene


def start() -> None:
    is_record = scene.best == 0 or scene.seconds < scene.best
    if is_record:
        scene.best = scene.seconds
    scene.menu_3_record.shown = is_record
    scene.menu_4_best.shown = not is_record


def step() -> None:
    if clicked(scene.menu_5_again):
        go(scene.title)
