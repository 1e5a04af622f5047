"""The measure of loss sees what a player would."""

from magicengine.assets.arrays import Material
from magicengine.reduction.loss import Judge, alone
from support.job_inputs import ball

GREY = Material(color=(0.2, 0.2, 0.2, 1), metallic=0)


def test_a_model_loses_nothing_against_itself_and_more_as_it_gets_coarser():
    judge = Judge(alone(ball(24), GREY))
    errors = [judge.error(alone(ball(cells), GREY)) for cells in (24, 8, 3, 1)]
    assert errors[0] == 0 < errors[1] < 0.05 < errors[2] < 0.2 < errors[3] < 1
