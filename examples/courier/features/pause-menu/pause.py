"""The pause menu. It runs first in each step, and goes on while the rest stands still."""

from magicengine.script import clicked, go, held, play, scene


def step() -> None:
    if clicked(scene.open) or clicked(scene.veil_2_resume):
        scene.is_paused = not scene.is_paused
        play(scene.click)
    if held(scene.away):
        scene.is_paused = True
    if clicked(scene.veil_3_leave):
        go(scene.leave)
