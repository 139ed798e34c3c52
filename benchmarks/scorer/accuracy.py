"""How well the scorer predicts Whisper's errors, names causes and leaves clean speech alone."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.in_band import degrade_in_band
from benchmarks.scorer.dnsmos import Dnsmos
from sayback.audio import RATE, Audio
from sayback.corpus import read_corpus
from sayback.line.builtin import Builtin
from sayback.line.report import report_on
from sayback.line.score import WARN, Cause, Score
from sayback.line.simulator import LINES, Line, Sounds, degrade, random_line
from sayback.recordings import read_recording
from training.scorer import labels
from training.scorer.labels import errors, spoken_codes, transcribe
from training.scorer.mixes import levelled
from training.scorer.voices import SPEECH, browser_processed, gated, synthetic_speech

NOISE_ALONE = ("clean", "highway", "storm", "gale")
NOISE_MIXES = 2
"""How many times as often each code is sent over those lines, for their own figure."""

Test = Callable[[Line], bool]
FAULTS: dict[Cause, tuple[Test, Test]] = {
    Cause.NOISE: (
        lambda line: _under(line.noise_snr_db, 15),
        lambda line: line.noise_snr_db is None and line.burst_snr_db is None,
    ),
    Cause.REVERB: (lambda line: _under(line.reverb_snr_db, 8), lambda line: line.reverb_snr_db is None),
    Cause.LOUDNESS: (
        lambda line: line.clip_db >= 15 or (line.gain_db <= -28 and not line.clip_db),
        lambda line: not line.clip_db and line.gain_db > -15,
    ),
    Cause.INTERFERING_SPEECH: (
        lambda line: _under(line.voice_snr_db, 15),
        lambda line: line.voice_snr_db is None,
    ),
    Cause.MEDIA_SPEECH: (lambda line: _under(line.radio_snr_db, 15), lambda line: line.radio_snr_db is None),
    Cause.PACKET_LOSS: (lambda line: line.loss >= 0.05, lambda line: not line.loss),
    Cause.CODEC: (
        lambda line: line.codec == "opus" and line.opus_kbps <= 8,
        lambda line: line.codec != "opus" or line.opus_kbps >= 16,
    ),
}
"""When a line has a fault, and when it is free of it. Lines with a mere trace of it count as neither."""

model = cache(Builtin)


@dataclass(frozen=True)
class Trials:
    speakers: np.ndarray
    lines: np.ndarray
    wrong: np.ndarray
    risk: np.ndarray
    mos: np.ndarray
    extra: np.ndarray
    """The further mixes under noise, which would overweigh it among all lines."""
    in_band: np.ndarray


def _under(snr_db: float | None, most: float) -> bool:
    return snr_db is not None and snr_db <= most


def scored(audio: Audio) -> Score:
    return labels.scored(model(), audio)


def run_trials(data: Path, store: Path, seeds: int) -> Trials:
    sounds, rng, dnsmos = Sounds.load(data, "test"), np.random.default_rng(0), Dnsmos()
    codes = [(clip, levelled(read_recording(clip.path), rng)) for clip in spoken_codes(data, "test")]
    plan = list(product(range(seeds), codes, LINES))
    plan += product(range(seeds, seeds * NOISE_MIXES), codes, NOISE_ALONE)
    named = len(plan)
    plan += product(range(seeds, seeds * (1 + NOISE_MIXES)), codes, NOISE_ALONE)
    clips = [
        (degrade if seed < named else degrade_in_band)(audio, LINES[line], sounds, seed)
        for seed, (_, (_, audio), line) in enumerate(plan)
    ]
    heard = transcribe(clips, store / "transcripts.jsonl")
    return Trials(
        np.array([clip.speaker for _, (clip, _), _ in plan]),
        np.array([line for _, _, line in plan]),
        np.array([errors(clip.text, text) > 0 for (_, (clip, _), _), text in zip(plan, heard, strict=True)]),
        np.array([scored(clip).risk for clip in clips]),
        np.array([dnsmos.rate(clip) for clip in clips]),
        np.array([number >= seeds for number, _, _ in plan]),
        np.arange(len(plan)) >= named,
    )


def reliability(risk: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """For each tenth of the scale that is used: mean risk, share misheard and count."""
    tenths = np.minimum(risk * 10, 9).astype(int)
    return np.array([(risk[at := tenths == n].mean(), wrong[at].mean(), at.sum()) for n in np.unique(tenths)])


def prediction(trials: Trials, chosen: np.ndarray) -> dict[str, object]:
    rng = np.random.default_rng(0)
    by_speaker = [np.flatnonzero(chosen & (trials.speakers == name)) for name in np.unique(trials.speakers)]
    draws = [
        np.concatenate([by_speaker[n] for n in rng.choice(len(by_speaker), len(by_speaker))])
        for _ in range(300)
    ]
    ours, theirs = np.array(
        [
            [roc_auc_score(trials.wrong[at], rank[at]) for at in (chosen, *draws)]
            for rank in (trials.risk, -trials.mos)
        ]
    )
    said, found, counts = reliability(trials.risk[chosen], trials.wrong[chosen]).T
    return {
        "utterances": int(chosen.sum()),
        "auroc": ours[0],
        "auroc_95": np.percentile(ours[1:], (2.5, 97.5)).tolist(),
        "dnsmos_auroc": theirs[0],
        "lead_95": np.percentile((ours - theirs)[1:], (2.5, 97.5)).tolist(),
        "calibration_error": np.average(np.abs(said - found), weights=counts),
    }


def causes(data: Path, count: int = 2000) -> dict[str, float]:
    """AUROC on random lines, where other faults are mostly present too."""
    sounds, rng = Sounds.load(data, "test"), np.random.default_rng(0)
    clips = [
        clip for clip in read_corpus(data, "test") if clip.kind in SPEECH and len(clip.text.split()) >= 5
    ]
    speech = [levelled(read_recording(clip.path)[: 5 * RATE], rng) for clip in clips]
    lines = [random_line(rng) for _ in range(count)]
    scores = [
        scored(degrade(speech[seed % len(speech)], line, sounds, seed)) for seed, line in enumerate(lines)
    ]

    def auroc(has: Test, lacks: Test, strength: Callable[[Score], float]) -> float:
        judged = [
            (has(line), strength(s))
            for line, s in zip(lines, scores, strict=True)
            if has(line) or lacks(line)
        ]
        return float(roc_auc_score(*zip(*judged, strict=True)))

    (voice, no_voice), (radio, no_radio) = FAULTS[Cause.INTERFERING_SPEECH], FAULTS[Cause.MEDIA_SPEECH]
    return {
        **{cause: auroc(*tests, lambda s, cause=cause: s.causes[cause]) for cause, tests in FAULTS.items()},
        "radio_from_passenger": auroc(
            lambda line: radio(line) and no_voice(line),
            lambda line: voice(line) and no_radio(line),
            lambda s: s.causes[Cause.MEDIA_SPEECH] - s.causes[Cause.INTERFERING_SPEECH],
        ),
    }


def false_alarms(data: Path, store: Path) -> dict[str, float]:
    """The share of clean utterances, at the level they were recorded at, that leave the good band."""
    real = [
        (clip.source, read_recording(clip.path)) for clip in read_corpus(data, "test") if clip.kind in SPEECH
    ]
    alarms = defaultdict(list)
    for index, (source, audio) in enumerate(real):
        forms = {"wideband": audio, "phone": degrade(audio, LINES["clean"])}
        for name, form in forms.items():
            alarms[name].append(alarm := scored(form).risk >= WARN)
            alarms[f"from_{source}"].append(alarm)
        if index % 5 == 0:
            alarms["browser"].append(scored(browser_processed(audio)).risk >= WARN)
            alarms["digital_silence"].append(scored(np.pad(gated(audio, 35, 0), RATE)).risk >= WARN)
    alarms["piper"] = [scored(audio).risk >= WARN for audio in synthetic_speech("test", store)]
    return {name: float(np.mean(flags)) for name, flags in sorted(alarms.items())}


def dropouts(data: Path) -> dict[str, float]:
    """200 ms cut out of a spoken code, around a loud moment chosen at random."""
    rng, rows = np.random.default_rng(0), []
    for clip in spoken_codes(data, "test"):
        whole = degrade(read_recording(clip.path), LINES["clean"])
        middle = rng.choice(np.flatnonzero(np.abs(whole) > np.abs(whole).max() / 4))
        cut = np.where(np.abs(np.arange(len(whole)) - middle) < RATE // 10, 0, whole)
        windows = [[window.score for window in report_on("", [x], model()).windows] for x in (cut, whole)]
        loss = [max(score.causes[Cause.PACKET_LOSS] for score in scores) >= 0.5 for scores in windows]
        rows.append((*loss, max(score.risk for score in windows[0]) >= WARN))
    return dict(zip(("named", "named_when_whole", "leaves_good_band"), np.mean(rows, axis=0), strict=True))
