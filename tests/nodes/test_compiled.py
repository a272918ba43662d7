import numpy as np

from nodes.draws import fold, fold_each


def test_python_can_call_what_kernels_call_and_it_wraps_around_alike():
    key, values = 2**63 - 1, np.array([0, 7, 2**62])
    assert [fold(key, value=value) for value in values] == fold_each(key, values).tolist()
