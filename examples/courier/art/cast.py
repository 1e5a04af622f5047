"""What moves: the courier, the goose, and the things that they carry and push. All face +Z."""

import numpy as np

from .solids import Bone, Model, ball, box, drum, hull, pane

_PHASE = np.linspace(0, 2 * np.pi, 13)
_SWING, _BEAT = np.sin(_PHASE), np.cos(2 * _PHASE)
_SIDES = {"left": 1, "right": -1}
Curve = float | np.ndarray


def _keys(x: Curve = 0, y: Curve = 0, z: Curve = 0, up: Curve = 0) -> np.ndarray:
    return np.column_stack([np.broadcast_to(each, _PHASE.shape) for each in (x, y, z, up)])


def courier() -> Model:
    model = Model(bones={"hips": Bone(None, (0, 0.5, 0)), "chest": Bone("hips", (0, 0.55, 0))})
    model.bones["head"] = Bone("chest", (0, 0.98, 0))
    model.add(box((0, 0.44, 0), (0.42, 0.16, 0.28)), "#27406e", "hips")
    model.add(box((0, 0.56, 0), (0.48, 0.44, 0.34), top=0.82), "#f2b431", "chest", foot=0.8)
    model.add(drum((0, 0.94, 0), 0.19, 0.09), "#d9482f", "chest")
    model.add(box((0, 0.56, -0.27), (0.4, 0.36, 0.2)), "#8f5430", "chest", foot=0.7)
    model.add(box((0, 0.76, -0.28), (0.42, 0.18, 0.23)), "#b06d3c", "chest")
    model.add(box((0.06, 0.9, -0.25), (0.22, 0.13, 0.03)), "#fff8ea", "chest")
    model.add(ball((0, 1.2, 0), (0.26, 0.24, 0.25), 60), "#f5c39c", "head")
    model.add(ball((0, 1.23, -0.1), (0.25, 0.2, 0.2), 40), "#5a3321", "head")
    model.add(drum((0, 1.32, 0), 0.25, 0.16, top=0.28, sides=12), "#2f6fc0", "head")
    model.add(box((0, 1.31, 0.27), (0.34, 0.035, 0.2)), "#1f3d70", "head")
    model.add(box((0, 1.37, 0.26), (0.09, 0.07, 0.03)), "#ffd75e", "head")
    for side, x in _SIDES.items():
        arm, leg = f"{side}_arm", f"{side}_leg"
        model.bones |= {arm: Bone("chest", (0.27 * x, 0.92, 0)), leg: Bone("hips", (0.12 * x, 0.48, 0))}
        model.add(box((0.095 * x, 1.16, 0.225), (0.045, 0.085, 0.03)), "#2a1d1a", "head")
        model.add(box((0.29 * x, 0.63, 0), (0.13, 0.32, 0.15)), "#f2b431", arm, foot=0.8)
        model.add(ball((0.29 * x, 0.57, 0), 0.085, 14), "#f5c39c", arm)
        model.add(box((0.12 * x, 0.1, 0), (0.16, 0.38, 0.18)), "#27406e", leg)
        model.add(box((0.12 * x, 0, 0.04), (0.18, 0.13, 0.29), top=0.9), "#d9482f", leg)

    def limbs(arm: Curve, spread: Curve, leg: Curve, opposed: int = -1) -> dict[str, np.ndarray]:
        return {
            **{"left_arm": _keys(arm, z=spread), "right_arm": _keys(arm * opposed, z=-spread)},
            **{"left_leg": _keys(leg), "right_leg": _keys(-leg)},
        }

    def gait(size: float) -> dict[str, np.ndarray]:
        body = {"hips": _keys(y=-6 * size * _SWING, up=0.04 * size * _BEAT), "head": _keys(-6 * size)}
        return (
            body | {"chest": _keys(12 * size, 14 * size * _SWING)} | limbs(55 * size * _SWING, 10, -52 * size * _SWING)
        )

    hop, shake = np.abs(_SWING), np.sin(_PHASE / 2)
    model.clips = {
        "idle": (2.6, {"chest": _keys(1.5 * _BEAT), "head": _keys(y=14 * _SWING), **limbs(0, 7 + 2 * _BEAT, 0)}),
        "walk": (0.7, gait(0.5)),
        "run": (0.52, gait(1)),
        "leap": (0.6, {"chest": _keys(6), "head": _keys(-10), **limbs(30, 70 + 12 * _SWING, 38)}),
        "stumble": (0.7, {"hips": _keys(-50 * shake, up=-0.2 * shake), **limbs(70 * _BEAT, 80 * shake, 45 * _BEAT)}),
        "cheer": (1.0, {"hips": _keys(up=0.3 * hop), "head": _keys(-14), **limbs(0, 125 + 30 * hop, 16 * _SWING)}),
    }
    return model


def goose() -> Model:
    model = Model(bones={"body": Bone(None, (0, 0.3, 0)), "neck": Bone("body", (0, 0.55, 0.22))})
    model.add(ball((0, 0.48, 0), (0.27, 0.24, 0.4), 44), "#fbfaf5", "body", foot=0.7)
    model.add(hull([(-0.14, 0.45, -0.3), (0.14, 0.45, -0.3), (0, 0.64, -0.26), (0, 0.72, -0.58)]), "#fbfaf5", "body")
    model.add(drum((0, 0.52, 0.27), 0.12, 0.5, top=0.07), "#fbfaf5", "neck")
    model.add(ball((0, 1.05, 0.3), (0.11, 0.11, 0.14), 24), "#fbfaf5", "neck")
    with model.at((0, 1.03, 0.4), pitch=90):
        model.add(box((0, 0, 0), (0.12, 0.19, 0.09), top=0.45), "#f58a1f", "neck")
    for side, x in _SIDES.items():
        wing, foot = f"{side}_wing", f"{side}_foot"
        model.bones |= {wing: Bone("body", (0.2 * x, 0.64, 0)), foot: Bone("body", (0.11 * x, 0.3, 0))}
        model.add(box((0.095 * x, 1.06, 0.35), (0.03, 0.04, 0.04)), "#1c1a1a", "neck")
        model.add(ball((0.27 * x, 0.47, -0.06), (0.05, 0.2, 0.31), 20), "#dcdcd8", wing)
        model.add(box((0.11 * x, 0, 0), (0.045, 0.3, 0.045)), "#f58a1f", foot)
        model.add(box((0.11 * x, 0, 0.07), (0.15, 0.035, 0.2)), "#f58a1f", foot)

    def wings(degrees: Curve) -> dict[str, np.ndarray]:
        return {"left_wing": _keys(z=degrees), "right_wing": _keys(z=-degrees)}

    feet = {"left_foot": _keys(45 * _SWING), "right_foot": _keys(-45 * _SWING)}
    model.clips = {
        "graze": (3.0, {"neck": _keys(45 - 50 * np.cos(_PHASE)), "body": _keys(8 - 8 * np.cos(_PHASE))}),
        "waddle": (0.6, {"body": _keys(z=9 * _SWING), "neck": _keys(6 * _BEAT), **feet}),
        "charge": (0.36, {"body": _keys(8, z=7 * _SWING), "neck": _keys(48), **wings(80 + 35 * _SWING), **feet}),
        "gloat": (0.9, {"body": _keys(-22), "neck": _keys(-8 + 12 * _BEAT), **wings(75 + 45 * _BEAT)}),
    }
    return model


def letter() -> Model:
    model = Model()
    model.add(box((0, -0.24, 0), (0.7, 0.48, 0.06)), "#fffaf0", glows=True, foot=0.75)
    for yaw in (0, 180):
        with model.at((0, 0, 0), yaw):
            model.add(np.array([[(-0.35, 0.24, 0.04), (0, -0.06, 0.04), (0.35, 0.24, 0.04)]]), "#ecd9b4", glows=True)
            model.add(pane(0, -0.1, 0.15, 0.15, 0.05), "#e5372b", glows=True)
    return model


def crate() -> Model:
    """A cube of 0.8 m that stands on its origin."""
    model = Model()
    model.add(box((0, 0.03, 0), (0.74, 0.74, 0.74)), "#d6a05c", foot=0.8)
    for yaw in range(0, 360, 90):
        with model.at((0, 0, 0), yaw):
            model.add(box((0.35, 0, 0.35), (0.1, 0.8, 0.1)), "#a56b38")
            for y in (0, 0.7):
                model.add(box((0, y, 0.35), (0.6, 0.1, 0.1)), "#a56b38")
    return model


def postbox() -> Model:
    model = Model()
    model.add(drum((0, 0, 0), 0.42, 0.2, sides=12), "#33343c")
    model.add(drum((0, 0.2, 0), 0.36, 1.15, sides=12), "#dc3a2e", foot=0.7)
    model.add(drum((0, 1.35, 0), 0.44, 0.1, sides=12), "#b52a22")
    model.add(drum((0, 1.45, 0), 0.42, 0.16, top=0.14, sides=12), "#dc3a2e")
    model.add(box((0, 1.08, 0.33), (0.34, 0.08, 0.08)), "#1c1a1a")
    model.add(box((0, 0.62, 0.33), (0.2, 0.28, 0.06)), "#fff3d6")
    return model


def arrow() -> Model:
    """It points down at its origin."""
    model = Model()
    model.add(drum((0, 0, 0), 0, 0.45, top=0.38, sides=4), "#ffd23f", glows=True, foot=0.55)
    model.add(box((0, 0.45, 0), (0.22, 0.4, 0.22)), "#ffd23f", glows=True, foot=0.8)
    return model
