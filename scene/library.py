"""The library that also reads MIR scenes and layouts. What either needs is imported only once one is met."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..assets.library import Library
from ..assets.model import Model
from ..assets.reading import Reading
from ..report.diagnostic import Place
from .formats import is_layout, is_scene
from .rules import DEEPEST, TOO_LARGE, circle_error

if TYPE_CHECKING:
    from ..specs.catalog import Catalog


class SceneLibrary(Library):
    _being_read: tuple[Path, ...] = ()  # Outermost first.

    @cached_property
    def catalog(self) -> "Catalog":
        """The specs of the same source, so that a layout is parsed once for its cost and for its rules."""
        from ..specs.catalog import Catalog

        return Catalog(self.source, self._cache and self._cache.valid_specs)

    def forget(self, path: Path) -> None:
        super().forget(path)
        vars(self).pop("catalog", None)

    def model(self, path: Path) -> Model:
        """A folded scene has the right cost and too few nodes, so it is read again for whoever needs its nodes."""
        model = super().model(path)
        if is_scene(path) and model.source.folded:
            self.forget(path)
            return super().model(path)
        return model

    def read_model(self, reading: Reading) -> Model:
        path, outer = reading.file.path, self._being_read
        if not (is_scene(path) or is_layout(reading.file)):
            return super().read_model(reading)
        self._refuse_endless(reading)
        self._being_read = (*outer, path)
        try:
            if is_scene(path):
                from .to_model import read_scene

                reading.files.consulted.add(None)  # The cache does not know the version of all that a scene needs.
                return read_scene(reading)
            from .layout import read_layout_model

            return read_layout_model(reading, self.catalog.load(path))
        finally:
            self._being_read = outer

    def _refuse_endless(self, reading: Reading) -> None:
        identities, place = list(map(self.source.identity, self._being_read)), Place(reading.file.name)
        if reading.file.identity in identities:
            circle = self._being_read[identities.index(reading.file.identity) :]
            reading.files.consulted.update(map(str, circle))  # A change to any of them may end it.
            raise circle_error([self.source.name(path) for path in circle], place)
        if len(identities) >= DEEPEST:
            reading.files.consulted.update(map(str, self._being_read))
            message = f"{place.file} is placed through {DEEPEST} other scenes and layouts"
            raise TOO_LARGE.error(place, message, subjects=[reading.file.name], help="Place it more directly.")
