"""What every sound reader returns."""

from typing import NamedTuple

from ..fault import malformed


class Header(NamedTuple):
    frames: int  # Samples in each channel.
    channels: int
    sample_rate: int
    sample_bytes: int = 2  # Once decoded.


def check_layout(channels: int, sample_rate: int) -> None:
    if not channels or not sample_rate:
        raise malformed(f"its header declares {channels:,} channels at {sample_rate:,} Hz")
