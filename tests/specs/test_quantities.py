from fractions import Fraction

import pytest

from magicengine.specs.document import Text
from magicengine.specs.quantities import BYTES, COUNT, LENGTH, TIME, QuantityError, fraction
from magicengine.specs.yaml_reader import parse


def typed(text):
    return parse(Text("a.yaml", text))


@pytest.mark.parametrize(
    ("dimension", "amount", "spellings"),
    [
        (COUNT, 8000, ["8000", "8k", "8K", "8 k", "8e3", "8_000", "08000", "'8000'", "0.008M"]),
        (COUNT, 1_500_000, ["1.5M", '"1,500,000"', "1,500k"]),
        (COUNT, 0, ["0", "0k", "0.0"]),
        (BYTES, 4096, ["4096", "4096B", "4KB", "4kb", "4 KiB", "4kIb"]),
        (BYTES, 2 << 20, ["2 MB", "2MiB", "2mb", "2,048 KB", "2\u00a0MB"]),
        (BYTES, 3 << 29, ["1.5GiB", "1.5 gb"]),
        (TIME, 8000, ["8", "8ms", "8 MS", "8000us", "8,000us", "8.000", "8000µs"]),
        (TIME, 1100, ["1.1", "1.1ms"]),  # As floats, 1.1 times 1000 is just over 1100.
        (LENGTH, 2_500_000, ["2.5", "2.5m", "250cm", "2500 mm"]),
    ],
)
def test_every_spelling_is_the_same_exact_amount(dimension, amount, spellings):
    for spelling in spellings:
        assert (dimension.limit(typed(spelling)), dimension.cost(typed(spelling))) == (amount, amount), spelling


@pytest.mark.parametrize(("dimension", "text", "down"), [(COUNT, "1.5", 1), (BYTES, "0.1KB", 102), (TIME, "0.0005", 0)])
def test_limits_round_down_and_costs_round_up(dimension, text, down):
    assert (dimension.limit(typed(text)), dimension.cost(typed(text))) == (down, down + 1)


@pytest.mark.parametrize("dimension", [COUNT, BYTES, TIME, LENGTH], ids=lambda dimension: dimension.name)
@pytest.mark.parametrize(
    "text", ["-1", "-0.5", ".nan", ".inf", "true", "~", "''", "5%", "1,5", "0,500", "1.2.3", "1e99", "1e999999999", "٣"]
)
def test_nonsense_is_refused(dimension, text):
    with pytest.raises(QuantityError):
        dimension.exact(typed(text))


@pytest.mark.parametrize(("dimension", "text"), [(COUNT, "8m"), (COUNT, "8KB"), (BYTES, "8k"), (TIME, "8MB")])
def test_a_unit_of_another_kind_is_refused(dimension, text):
    with pytest.raises(QuantityError, match=f"not {dimension.noun}"):
        dimension.exact(text)


@pytest.mark.parametrize(
    ("dimension", "text", "choices"),
    [(COUNT, "12.000", "`12000` or `12`"), (TIME, "16,667ms", "`16667` or `16.667`"), (LENGTH, "1,750", "`1.750`")],
)
def test_a_separator_that_could_mean_either_is_not_guessed_at(dimension, text, choices):
    with pytest.raises(QuantityError, match=f"is ambiguous: .*{choices}"):
        dimension.exact(typed(text))


def test_percentages_are_exact():
    assert [fraction(typed(text)) for text in ("25%", "0.1 %", "0")] == [Fraction(1, 4), Fraction(1, 1000), 0]
