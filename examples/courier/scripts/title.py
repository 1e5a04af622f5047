"""The first menu."""

from magicengine.script import clicked, current_language, go, play, scene


def start() -> None:
    scene.seconds = scene.delivered = 0
    scene.menu_5_best.shown = scene.best > 0


def step() -> None:
    if clicked(scene.switch):
        scene.language = current_language() % 2 + 1
        play(scene.sound_click)
    if clicked(scene.play):
        play(scene.sound_click)
        go(scene.first)
