import numpy as np
import pytest

from lcs_fast import problems


def test_functions_at_known_points():
    X = np.array([[0.5, 0.5], [0.125, 0.0]])
    assert problems.linear(X, gradient=2).tolist() == [2, 0.25]
    assert problems.oblique_sine(X) == pytest.approx([0, 1])
    assert problems.sine_in_sine(X) == pytest.approx([0, 1])
    assert problems.radial_sine(X) == pytest.approx([1, np.exp(-8 * 0.390625) * np.cos(8 * np.pi * 0.390625)])
    assert problems.crossed_ridge(X) == pytest.approx([1.25, np.exp(-10 * 0.75**2)])


@pytest.mark.parametrize(
    ("size", "options", "shape"),
    [
        (6, {}, (64, 6)),
        (6, {"redundant": 4, "repeats": 2}, (2048, 10)),
        (11, {}, (2048, 11)),
        (70, {"samples": 50}, (50, 70)),
    ],
)
def test_the_label_is_the_addressed_bit(size, options, shape):
    X, y = problems.multiplexer(size, **options)
    k = size.bit_length() - 1
    assert X.shape == shape and len(np.unique(X, axis=0)) == shape[0] // options.get("repeats", 1)
    assert y.tolist() == [row[k + int("".join(map(str, row[:k])), 2)] for row in X]


def test_impossible_multiplexers_are_refused():
    with pytest.raises(ValueError, match="not 7"):
        problems.multiplexer(7)
    with pytest.raises(ValueError, match="pass samples"):
        problems.multiplexer(37)


def test_led_noise():
    (clean, digits), (noisy, _) = problems.led(noise=0), problems.led()
    assert [clean[digits == digit][0].sum() for digit in range(10)] == [6, 2, 5, 5, 4, 5, 6, 3, 7, 6]
    assert (clean != noisy).mean() == pytest.approx(0.1, abs=0.01)
