"""Lights and cameras."""

import math

from ..arrays import Camera, Light
from ..decoded.geometry import FURTHEST
from ..notes import Notes
from .objects import Object, Objects

_POINT, _DIRECTIONAL, _SPOT = 0, 1, 2
_BOTH_ANGLES, _HORIZONTAL_ANGLE, _VERTICAL_ANGLE = 0, 1, 2  # `ApertureMode`. The fourth gives a focal length.
_FIT_HORIZONTAL, _FIT_FILL, _FIT_OVERSCAN = 2, 3, 4  # `GateFit`
_FIXED_WIDTH, _FIXED_HEIGHT = 3, 4  # `AspectRatioMode`
_MM_PER_INCH = 25.4
_ORTHO_UNITS = 30  # What Autodesk's programs see at an `OrthoZoom` of 1.


def read_light(light: Object, unit: float, notes: Notes) -> Light:
    where, kind = f"the light `{light.name}`", light.number(b"LightType")
    red, green, blue = (notes.clamped(part, 0, 1, where) for part in light.vector(b"Color", (1.0, 1.0, 1.0)))
    intensity = notes.clamped(light.number(b"Intensity", 100) / 100, 0, FURTHEST, where)
    if not light.number(b"CastLight", 1):
        intensity = 0.0
    reach = light.number(b"FarAttenuationEnd") * unit if light.number(b"EnableFarAttenuation") else 0
    reach = reach if reach > 0 else None
    if kind == _DIRECTIONAL:
        return Light("directional", (red, green, blue), intensity)
    if kind == _SPOT:  # FBX gives the whole width of a cone.
        outer = notes.clamped(light.number(b"OuterAngle", light.number(b"Cone angle", 45)) / 2, 0, 90, where)
        inner = min(max(light.number(b"InnerAngle", light.number(b"HotSpot")) / 2, 0), outer)
        return Light("spot", (red, green, blue), intensity, reach, inner, outer)
    if kind != _POINT:
        notes.approximated("an area or volume light", where, "it is a point light")
    return Light("point", (red, green, blue), intensity, reach)


def read_camera(camera: Object, objects: Objects, unit: float, notes: Notes) -> Camera | None:
    near, far = (camera.number(name) * unit for name in (b"NearPlane", b"FarPlane"))
    planes = near if near > 0 else None, far if far > max(near, 0) else None
    film_width, film_height = camera.number(b"FilmWidth", 0.816), camera.number(b"FilmHeight", 0.612)
    try:
        aspect = _aspect(camera) or film_width / film_height
        fit, is_wider = camera.number(b"GateFit"), aspect > film_width / film_height
        fits_width = fit == _FIT_HORIZONTAL or fit == (_FIT_FILL if is_wider else _FIT_OVERSCAN)
        if camera.number(b"CameraProjectionType"):
            extent = camera.number(b"OrthoZoom", 1) * (1 if objects.is_from_blender else _ORTHO_UNITS) * unit
            if 0 < (height := extent / aspect if fits_width else extent) < FURTHEST:
                return Camera(None, height, *planes)
        elif 0 < (fov := _vertical_fov(camera, aspect, film_width / aspect if fits_width else film_height)) < 180:
            return Camera(fov, None, *planes)
    except ZeroDivisionError:
        pass
    notes.mended("a camera that can see nothing", f"the camera `{camera.name}`", "it is left out")
    return None


def _aspect(camera: Object) -> float:
    """Of its picture, or 0. With one side fixed, the other holds a ratio."""
    width, height = (camera.number(name, camera.number(name[:7])) for name in (b"AspectWidth", b"AspectHeight"))
    if width <= 0 or height <= 0:
        return 0
    mode = camera.number(b"AspectRatioMode")
    return {_FIXED_WIDTH: 1 / height, _FIXED_HEIGHT: width}.get(int(mode), width / height)


def _vertical_fov(camera: Object, aspect: float, film_height: float) -> float:
    mode = camera.number(b"ApertureMode", _VERTICAL_ANGLE)
    if mode == _BOTH_ANGLES:
        return camera.number(b"FieldOfViewY")
    if mode == _VERTICAL_ANGLE:
        return camera.number(b"FieldOfView")
    if mode == _HORIZONTAL_ANGLE:
        slope = math.tan(math.radians(camera.number(b"FieldOfView")) / 2) / aspect
    else:
        slope = film_height * _MM_PER_INCH / 2 / camera.number(b"FocalLength")
    return math.degrees(2 * math.atan(slope))
