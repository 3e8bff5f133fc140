"""Trains the network that tells vowels apart, and writes assets/vowels.bin. Needs espeak-ng.

Most of its examples come from a source-filter model of the voice, varied over the range of men, women and children,
so that it learns where formants lie and not the sound of one synthesiser. The rest are spoken by espeak-ng.
"""

import argparse
import io
import subprocess
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Example = tuple[Floats, int]

# These five match src/voice/analyser.rs.
WINDOW_SECONDS = 0.032
SPAN_HERTZ = (100, 4000)
BANDS = 28
HIDDEN = 48
NOISE = 5

RATE = 16000
# For "aa", "ih", "ou", "ee" and "oh", the range of a man's first three formants in hertz.
FORMANTS = np.array(
    [
        [(640, 850), (1050, 1650), (2300, 2700)],
        [(240, 390), (1950, 2400), (2600, 3200)],
        [(260, 390), (620, 1350), (2100, 2500)],
        [(430, 600), (1650, 2100), (2400, 2750)],
        [(430, 590), (700, 1050), (2300, 2700)],
    ]
)
# The tests judge the result on other variants, and on other languages too.
VARIANTS = ["", "+m1", "+m2", "+m3", "+f1", "+f2", "+klatt"]
PHONEMES = {"es": "a i u e o", "de": "a i: u: E O", "ja": "a i u e o", "en": "A: i: u: E O:", "en-us": "A: i: u: E o:"}


def features(window: Floats, rate: int) -> Floats:
    length = len(window)
    power = np.abs(np.fft.rfft(window * np.sin(np.pi * np.arange(length) / length) ** 2)) ** 2
    low, high = np.log1p(np.array(SPAN_HERTZ) / 700)
    places = (np.log1p(np.fft.rfftfreq(length, 1 / rate) / 700) - low) / (high - low) * (BANDS + 1)
    bands = np.maximum(0, 1 - np.abs(places - np.arange(1, BANDS + 1)[:, None])) @ power
    return np.asarray(np.log10(bands / bands.sum() + 1e-6) / 2 + 1.5)


def coloured(sound: Floats, random: np.random.Generator, tilt: float = 0) -> Floats:
    """As a microphone and a room might change it. `tilt` is a power of the frequency."""
    spectrum = np.fft.rfft(sound)
    along = np.linspace(0, 1, len(spectrum))
    ripple = np.interp(np.sqrt(along), np.linspace(0, 1, 12), random.normal(0, 0.3, 12))
    return np.fft.irfft(spectrum * np.exp(ripple) * (along + 0.02) ** (tilt + random.normal(0, 0.3)), len(sound))


def noise(length: int, random: np.random.Generator) -> Floats:
    return coloured(random.normal(size=length), random, random.uniform(-1.2, 0.8))


def in_a_room(sound: Floats, random: np.random.Generator) -> Floats:
    sound, background = coloured(sound, random), noise(len(sound), random)
    return np.asarray(sound / sound.std() + background / background.std() * 10 ** (-random.uniform(14, 70) / 20))


def modelled(vowel: int, random: np.random.Generator) -> Floats:
    """A buzz through five resonances. A smaller speaker has both a higher pitch and higher formants."""
    smallness = random.uniform()
    pitch = 95 * 2.6**smallness * np.exp(random.normal(0, 0.17))
    formants = np.append(random.uniform(*FORMANTS[vowel].T), random.normal([3500, 4500], 150))
    formants *= 0.96 + 0.27 * smallness + random.normal(0, 0.025)
    widths = np.array([70, 90, 140, 200, 250]) * np.exp(random.normal(0.15, 0.35, 5))
    harmonics = np.arange(pitch, 4400, pitch)[:, None]
    tract = np.prod(formants**2 / (formants**2 - harmonics**2 + 1j * harmonics * widths), axis=1)
    source = (1 + harmonics[:, 0] / 150) ** -random.uniform(0.6, 1.7)
    time = np.arange(round(RATE * WINDOW_SECONDS)) / RATE
    phase = 2 * np.pi * harmonics * (time + random.normal(0, 0.5) * time**2 + random.uniform())
    return np.asarray(np.abs(tract * source) @ np.cos(phase + np.angle(tract)[:, None]))


def spoken(random: np.random.Generator) -> Iterator[Example]:
    for language, phonemes in PHONEMES.items():
        for variant in VARIANTS:
            for vowel, phoneme in enumerate(phonemes.split()):
                for pitch in ("25", "50", "80"):
                    voice = ["-v", language + variant, "-p", pitch, "-s", "90"]
                    file = subprocess.check_output(["espeak-ng", "--stdout", *voice, f"[['{phoneme}]]"])
                    with wave.open(io.BytesIO(file)) as reader:
                        rate, sound = reader.getframerate(), np.frombuffer(reader.readframes(1 << 20), "<i2") / 32768
                    length = round(rate * WINDOW_SECONDS)
                    loud = np.flatnonzero(np.abs(sound) > 0.3 * np.abs(sound).max())
                    for middle in random.integers(max(loud[0], length), max(loud[-1], length + 1), 30):
                        window = sound[middle - length // 2 :][:length]
                        yield features(in_a_room(window, random), rate), vowel


def examples(random: np.random.Generator) -> Iterator[Example]:
    for _ in range(6000):
        for vowel in range(NOISE):
            yield features(in_a_room(modelled(vowel, random), random), RATE), vowel
        yield features(noise(round(RATE * WINDOW_SECONDS), random), RATE), NOISE
    yield from spoken(random)


def train(inputs: Floats, labels: NDArray[np.int64], random: np.random.Generator) -> list[Floats]:
    """Adam on the cross-entropy. Each row of a layer ends in its bias."""

    def padded(values: Floats) -> Floats:
        return np.pad(values, ((0, 0), (0, 1)), constant_values=1)

    steps, inputs = 30000, padded(inputs)
    layers = [random.normal(0, 0.2, (HIDDEN, BANDS + 1)), random.normal(0, 0.2, (NOISE + 1, HIDDEN + 1))]
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    for step in range(steps):
        batch = random.integers(len(inputs), size=128)
        hidden = padded(np.maximum(inputs[batch] @ layers[0].T, 0))
        scores = hidden @ layers[1].T
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        error = (odds / odds.sum(axis=1, keepdims=True) - np.eye(NOISE + 1)[labels[batch]]) / len(batch)
        slopes = [((error @ layers[1]) * (hidden > 0))[:, :-1].T @ inputs[batch], error.T @ hidden]
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope + 1e-4 * layer - mean)
            square += 0.01 * (slope**2 - square)
            layer -= 0.006 * (1 - step / steps) * mean / (np.sqrt(square) + 1e-4)
    right = (padded(np.maximum(inputs @ layers[0].T, 0)) @ layers[1].T).argmax(axis=1) == labels
    print(f"right on {right.mean():.1%} of its {len(labels)} examples")
    return layers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "assets/vowels.bin")
    out = parser.parse_args().out
    random = np.random.default_rng(0)
    inputs, labels = zip(*examples(random), strict=True)
    layers = train(np.array(inputs), np.array(labels), random)
    out.write_bytes(b"".join(layer.astype("<f4").tobytes() for layer in layers))


if __name__ == "__main__":
    main()
