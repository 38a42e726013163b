import pytest
import torch

from idrr.calibration import calibration_error, fit_temperature


def test_the_error_weighs_each_bin_by_its_size_and_gaps_do_not_cancel():
    confidences, correct = [0.95, 1.0, 0.9, 0.55], [True, False, True, True]
    assert calibration_error(confidences, correct) == pytest.approx(3 / 4 * (0.95 - 2 / 3) + 1 / 4 * (1 - 0.55))


@pytest.mark.parametrize("overconfidence", [0.5, 3.0])
def test_the_temperature_undoes_a_known_distortion(overconfidence):
    generator = torch.Generator().manual_seed(0)
    logits = 2 * torch.randn(4000, 4, generator=generator)
    gold = torch.eye(4, dtype=torch.bool)[logits.softmax(1).multinomial(1, generator=generator)[:, 0]]
    assert fit_temperature(logits * overconfidence, gold) == pytest.approx(overconfidence, rel=0.1)
