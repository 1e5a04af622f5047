from support.conversions import me  # noqa: F401
