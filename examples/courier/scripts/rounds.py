"""A round: gather every letter, and take them to the postbox against the clock."""

from courier import Courier

from magicengine.script import Vec3, burst_at, clamp, count, despawn, dt, go, play, scene, time

REACH = 1.3  # From the courier's feet to a letter's or the postbox's.
CHEST = Vec3(0, 1, 0)
CHEER = 2.4  # Seconds from posting to the next level.

posted_at = -1.0


def start() -> None:
    scene.total = count(scene.letters)
    show()


def step() -> None:
    global posted_at
    hero: Courier = scene.hero
    if posted_at < 0:
        scene.seconds += dt
        gather(hero)
        if scene.found == scene.total and hero.position.distance_to(scene.postbox.position) < REACH:
            posted_at, hero.is_cheering, hero.yaw = time, True, 0
            scene.delivered += scene.total
            play(scene.sound_posted)
            burst_at(scene.puff_confetti, scene.postbox.position + CHEST)
    elif time > posted_at + CHEER:
        go(scene.next)
    show()


def gather(hero: Courier) -> None:
    for letter in scene.letters:
        if hero.position.distance_to(letter.position) < REACH:
            burst_at(scene.puff_stars, letter.position + CHEST)
            despawn(letter)
            scene.found += 1
            play(scene.sound_letter, None, 1, 1 + scene.found / 16)
            if scene.found == scene.total:
                play(scene.sound_all)


def show() -> None:
    is_posted = posted_at >= 0
    scene.say_find.shown = time < 3
    scene.say_post.shown = scene.arrow.shown = scene.found == scene.total and not is_posted
    scene.say_posted.shown = is_posted
    darkness = (time - posted_at - CHEER) * 3 + 1 if is_posted else 1 - time * 3
    scene.fade.alpha = clamp(darkness, 0, 1)
    scene.fade.shown = darkness > 0
