"""The platforms for which an engine imports an image in different ways."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..specs.target import Target

MINI_GAMES = ("wechat/android", "wechat/ios", "douyin/android", "douyin/ios")
BROWSERS = ("web", *MINI_GAMES)
PLATFORMS = ("desktop", "console", "android", "ios", *BROWSERS)


def platforms_of(target: "Target") -> frozenset[str]:
    """All that its table leaves possible. None at all means any."""
    if target.host:
        systems = [target.os] if target.os in ("android", "ios") else ["android", "ios"]
        return frozenset(f"{target.host.name}/{system}" for system in systems)
    if target.platform == "web":
        return frozenset({"web"})
    if target.os:
        return frozenset({target.os})
    if target.texture_format.family is None:
        return frozenset()
    return frozenset({"desktop", "console"} if target.texture_format.family == "bc" else {"android", "ios"})
