"""Noise at the SNR that reaches the listener. Much of wind's and traffic's power is under the telephone band."""

from itertools import repeat

from sayback.line.simulator import LINES, Sounds, degrade
from sayback.line.synthetic import unit


class _BandLimited(Sounds):
    def noise(self, rng, kinds):
        return repeat(unit(degrade(next(super().noise(rng, kinds)) / 20, LINES["clean"])))


def degrade_in_band(audio, line, sounds, seed):
    """As `degrade`, with both the speech and the noise cut to the telephone band before they are mixed."""
    return degrade(degrade(audio, LINES["clean"]), line, _BandLimited(**vars(sounds)), seed)
