"""What joins a game to its player's devices, storage and services."""

from ..kinds import TEXT, Attr, Op, list_of, number, numbers, one_of, whole

SIDES = ("left", "right", "up", "down")
SETTINGS = {  # Of each kind of service.
    "sign_in": ("url",),
    "share": ("text",),
    "advert": ("wechat_unit", "douyin_unit"),
    "leaderboard": ("board",),
    "message": ("origin",),
}
_KEYS = list_of('keys in quotes, such as `["a", "left"]`', TEXT)

OPS = (
    Op(
        "logic.axis",
        "axis",
        "A stick with two directions, moved by keys, a gamepad or a drag. Up is +y.",
        {
            **{side: Attr(_KEYS, f"Any of these pushes it {side}.", ()) for side in SIDES},
            "stick": Attr(one_of("left", "right"), "The stick of a gamepad that moves it."),
            "dead_zone": Attr(number(0, 0.9), "How far that stick tilts before it counts.", 0.2),
            "drag": Attr(
                one_of("stick", "motion"),
                "With `stick`, it follows how far a drag is from its start. With `motion`, how fast a drag moves.",
            ),
            "touch": Attr(
                numbers("`[left, top, right, bottom]`, each", 4, low=0, high=1),
                "The part of the screen in which that drag may start.",
                (0, 0, 1, 1),
            ),
            "reach": Attr(number(0.01, 1), "The drag that tilts a `stick` fully, in the screen's shorter sides.", 0.12),
        },
    ),
    Op(
        "logic.save",
        "save",
        "The name and version of the game's save, which holds the variables with `scope=saved`.",
        {
            "name": Attr(TEXT, "Tells it from other games' saves. Without one, a save goes by where the game is."),
            "version": Attr(
                whole(1, 10**9), "An older save is raised to it once this scene's machines have started.", 1
            ),
        },
    ),
    Op(
        "logic.service",
        "service",
        "Something that the game can ask of its host.",
        {
            "kind": Attr(
                one_of("sign_in", "share", "advert", "leaderboard", "vibrate", "message"), "What it is.", required=True
            ),
            "timeout": Attr(
                number(0.02, 3600),
                "Seconds until a request with no reply fails. The default is 300 for an `advert`, 60 for `sign_in` and "
                "`share`, and 10 for the rest.",
            ),
            "url": Attr(TEXT, "Your server, to which a mini game posts the code of a `sign_in`."),
            "text": Attr(TEXT, "What a `share` says. `{value}` stands for the request's value."),
            "board": Attr(TEXT, "A `leaderboard`'s key on WeChat, and its zone on Douyin.", "default"),
            "wechat_unit": Attr(TEXT, "An `advert`'s unit id on WeChat."),
            "douyin_unit": Attr(TEXT, "An `advert`'s unit id on Douyin."),
            "origin": Attr(TEXT, "Another site that may frame the game, and exchange this `message` with it."),
        },
    ),
)
