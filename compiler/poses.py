"""The animation graph as the players take it: clips, and blends of two.

A player, a layer or a blend space becomes a chain of blends. In a rig that behaviour steers, each clip reads its time,
and each blend its weight, from a word that the VM writes. So the players know nothing of fades, masks or events.
"""

from collections.abc import Mapping
from typing import Any

from ..mir.ops import attr
from ..scene.model import Motion
from ..scene.motions import tree_of

WORDS_A_POSE = 2  # Its time, and its weight against the inputs before it.


class Poses:
    """`rows` are of `POSE`, each with one of `names` and one of `words`."""

    def __init__(self, motions: Mapping[str, Motion], clips: Mapping[str, int]) -> None:
        self.rows: list[tuple[Any, ...]] = []
        self.names: list[str] = []
        self.words: list[int] = []
        self._motions, self._clips = motions, clips
        self._plain: dict[str, int] = {}
        self._steered: dict[tuple[Any, ...], int] = {}  # By its word and its inputs, so that bones share what they can.
        self._numbers: dict[str, dict[str, int]] = {}  # For each rig's pose, those of the poses in it.
        for id, motion in motions.items():
            if not motion.is_steered:
                self._plain[id] = self._add_plain(motion)

    def row(self, pose: str, part: int) -> int:
        """The one that moves a part of a rig."""
        if pose in self._plain:
            return self._plain[pose]
        if pose not in self._numbers:
            self._numbers[pose] = {each.node.id: n for n, each in enumerate(tree_of(self._motions, pose))}
        return self._chain(self._motions[pose], part, self._numbers[pose])

    def _add_plain(self, motion: Motion) -> int:
        node = motion.node
        if motion.clip:
            timing = attr(node, "speed"), attr(node, "offset"), attr(node, "loop")
            return self._add(node.id, -1, (self._clips[node.id], *timing, (0, 0), 0))
        return self._add(node.id, -1, (-1, 0, 0, False, [self._plain[id] for id in node.inputs], attr(node, "weight")))

    def _chain(self, motion: Motion, part: int, numbers: Mapping[str, int]) -> int:
        node = motion.node
        if motion.clip:
            return self._shared(WORDS_A_POSE * numbers[node.id], self._clips[node.id], (0, 0))
        row = self._chain(self._motions[node.inputs[0]], part, numbers)
        if motion.mask is None or part in motion.mask:
            for id in node.inputs[1:]:
                pair = row, self._chain(self._motions[id], part, numbers)
                row = self._shared(WORDS_A_POSE * numbers[id] + 1, -1, pair)
        return row

    def _shared(self, word: int, clip: int, inputs: tuple[int, int]) -> int:
        if (key := (word, clip, inputs)) not in self._steered:
            self._steered[key] = self._add("-", word, (clip, 0, 0, False, inputs, 0))
        return self._steered[key]

    def _add(self, name: str, word: int, row: tuple[Any, ...]) -> int:
        self.rows.append(row)
        self.names.append(name)
        self.words.append(word)
        return len(self.rows) - 1
