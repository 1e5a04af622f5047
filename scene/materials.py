"""A material graph as the steps of a surface. Layers dissolve here, so that a shader lights one surface."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..assets.arrays import Picture, TextureUse
from ..mir.model import Module, Node
from ..mir.ops import attr
from ..report.diagnostic import InputError
from .rules import INVALID, TOO_LARGE
from .surface import CHANNELS, FLAT, Outputs, Parameter, Role, Steps, Surface, absorption_of

MOST_STEPS = 256
_DEEPEST = 100


def surface_of_graph(module: Module, id: str, picture_of: Callable[[Node], Picture]) -> Surface:
    graph = _Graph(module, id, picture_of)
    surface = graph.steps.finished(replace(graph.surface(id, 0), name=id))
    if len(surface.steps) > MOST_STEPS:
        raise graph.too_large()
    return surface


class _Graph:
    def __init__(self, module: Module, root: str, picture_of: Callable[[Node], Picture]) -> None:
        self.steps = Steps()
        self._module, self._root, self._picture_of = module, root, picture_of
        self._values: dict[tuple[str, Role], int] = {}
        self._surfaces: dict[str, Surface] = {}

    def too_large(self) -> InputError:
        message = f"the material `{self._root}` has over {MOST_STEPS} steps, or is over {_DEEPEST} deep"
        advice = "Bake some of it into an image."
        return TOO_LARGE.error(self._module.place(self._root), message, subjects=[self._root], help=advice)

    def surface(self, id: str, depth: int) -> Surface:
        if depth > _DEEPEST:
            raise self.too_large()
        if id not in self._surfaces:
            node = self._module.nodes[id]
            make = {"material.layer": self._layer, "material.wet": self._wet}.get(node.op, self._plain)
            self._surfaces[id] = make(node, depth + 1)
        return self._surfaces[id]

    def _plain(self, node: Node, depth: int) -> Surface:
        steps, is_lit = self.steps, node.op == "material.pbr"

        def given(name: str, role: Role, unlit: float) -> int:
            return self._value(attr(node, name) if is_lit else unlit, role, depth)

        def bumps(name: str) -> int:
            if name not in node.attrs:
                return steps.constant(FLAT)
            return steps.normal_map(given(name, "normal", 0), attr(node, f"{name}_scale"))

        normal = bumps("normal")
        outputs = Outputs(
            color=self._value(attr(node, "color"), "color", depth),
            metallic=given("metallic", "data", 0),
            roughness=given("roughness", "data", 1),
            normal=normal,
            occlusion=given("occlusion", "data", 1),
            emissive=given("emissive", "color", 0),
        )
        coverage = str(attr(node, "alpha")), attr(node, "cutoff"), attr(node, "double_sided")
        if not is_lit:
            return Surface((), outputs, True, *coverage)
        if "emissive_strength" in node.attrs:
            strength = steps.constant(node.attrs["emissive_strength"])
            outputs = outputs._replace(emissive=steps.multiply(outputs.emissive, strength))
        extensions = {
            name: given(name, "color" if channel is None else "data", 0) for name, channel in CHANNELS.items()
        }
        absorption = absorption_of(attr(node, "attenuation_color"), attr(node, "attenuation_distance"))
        extensions["ior"] = steps.constant(attr(node, "ior"))
        extensions["clearcoat_normal"] = bumps("clearcoat_normal")
        extensions["absorption"] = steps.constant(absorption)
        return Surface((), outputs, False, *coverage, extensions=extensions)

    def _layer(self, node: Node, depth: int) -> Surface:
        below, above = (self.surface(id, depth) for id in node.inputs)
        if below.unlit != above.unlit:
            raise self._mismatch(node, "lays a lit surface and an unlit one over each other")
        amount = self._value(attr(node, "amount"), "data", depth)
        mixed = (self.steps.lerp(a, b, amount) for a, b in zip(below.outputs, above.outputs, strict=True))
        outputs = Outputs(*mixed)
        extensions = {name: self.steps.lerp(a, above.extensions[name], amount) for name, a in below.extensions.items()}
        return replace(below, outputs=outputs, extensions=extensions)

    def _wet(self, node: Node, depth: int) -> Surface:
        below, steps = self.surface(node.inputs[0], depth), self.steps
        if below.unlit:
            raise self._mismatch(node, "wets an unlit surface, which has no shine to change")
        dry, amount = below.outputs, self._value(attr(node, "amount"), "data", depth)
        darkening = steps.lerp(steps.constant(1.0), steps.constant(attr(node, "darken")), amount)
        wet = dry._replace(
            color=steps.multiply(dry.color, darkening),
            roughness=steps.lerp(dry.roughness, steps.constant(attr(node, "roughness")), amount),
            normal=steps.lerp(dry.normal, steps.constant(FLAT), steps.multiply(amount, steps.constant(0.75))),
        )
        return replace(below, outputs=wet)

    def _mismatch(self, node: Node, predicate: str) -> InputError:
        place, advice = self._module.place(node.id, "inputs"), "Use `material.pbr` throughout."
        return INVALID.error(place, f"`{node.id}` {predicate}", subjects=[node.id], help=advice)

    def _value(self, given: Any, role: Role, depth: int) -> int:
        if not isinstance(given, str):
            return self.steps.constant(given)
        if depth > _DEEPEST:
            raise self.too_large()
        if (given, role) not in self._values:
            self._values[given, role] = self._computed(self._module.nodes[given], role, depth + 1)
        return self._values[given, role]

    def _computed(self, node: Node, role: Role, depth: int) -> int:
        if node.op == "material.constant":
            return self.steps.constant(node.attrs["value"])
        if node.op == "material.parameter":
            return self.steps.parameter(Parameter(node.id), attr(node, "value"))
        if node.op == "material.texture":
            if channel := node.attrs.get("channel"):
                return self.steps.channel(self.steps.texture(self._use(node), "data"), "rgba".index(channel))
            return self.steps.texture(self._use(node), role)
        a, b = (self._value(id, role, depth) for id in node.inputs[:2])
        if node.op == "material.multiply":
            return self.steps.multiply(a, b)
        return self.steps.lerp(a, b, self._value(node.inputs[2], "data", depth))

    def _use(self, node: Node) -> TextureUse:
        wrap: Any = str(attr(node, "wrap"))
        use = TextureUse(self._picture_of(node), wrap=(wrap, wrap), nearest=attr(node, "filter") == "nearest")
        if not node.inputs:
            return use
        uv = self._module.nodes[node.inputs[0]]
        scale = attr(uv, "scale")
        return replace(
            use,
            uv_set=attr(uv, "set"),
            offset=attr(uv, "offset"),
            rotation=math.radians(attr(uv, "rotation")),
            scale=scale if isinstance(scale, tuple) else (scale, scale),
        )
