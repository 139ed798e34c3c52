"""Model files: fetched from the Hugging Face Hub on first use, and read from disk ever after."""

import os
import sys
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from sayback.errors import SaybackError

ASSETS = Path(__file__).parent / "assets"
WHISPER = "openai/whisper-base"
ADAPTER = ASSETS / "adapter.safetensors"
"""Sayback's changes to Whisper's encoder, for telephone lines and short windows."""
LAYOUT = "onnx3"
"""It changes whenever the converted models do."""
VOICES = "rhasspy/piper-voices"
VOICE = "en_US-ljspeech-medium"
CALLER_VOICE = "en_US-john-medium"
"""For simulated callers. The speller was not trained on it."""


def cached(repo: str, filename: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repo, filename)
    return Path(path) if isinstance(path, str) else None


def fetch(repo: str, filename: str) -> Path:
    """A file from the Hub's cache, or failing that from the Hub, with a progress bar on standard error."""
    if path := cached(repo, filename):
        return path
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(repo, filename))  # with no network, fails now and not after retries
        print(f"Downloading {Path(filename).name} from {repo}", file=sys.stderr)
        return Path(hf_hub_download(repo, filename))
    except Exception as error:  # the Hub's client lets through whatever its HTTP library and the disk raise
        raise SaybackError(
            f"Could not download {filename} from {repo} ({type(error).__name__}). The first run needs "
            "the network and 600 MB of free disk: check both, then run `sayback download`."
        ) from None


def whisper_folder(adapter: Path | None = ADAPTER) -> Path:
    """The converted recogniser. It appears whole or not at all, however many processes race to make it."""
    folder = _converted(adapter)
    if folder.is_dir():
        return folder
    from sayback.speech.local.convert import convert_whisper

    config, tokenizer, weights = (
        fetch(WHISPER, name) for name in ("config.json", "tokenizer.json", "model.safetensors")
    )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            convert_whisper(weights, config, tokenizer, adapter, draft)
            os.rename(draft, folder)
    except OSError as error:
        if not folder.is_dir():
            raise SaybackError(
                f"Could not save the recogniser in {folder.parent} ({error.strerror}). "
                "Make that folder writable, with 130 MB free."
            ) from None
    return folder


def voice_files(name: str = VOICE) -> tuple[Path, Path]:
    """A Piper voice's model and its settings."""
    model, config = _voice_names(name)
    return fetch(VOICES, model), fetch(VOICES, config)


def models_present() -> bool:
    """Whether the local stack can start with no network."""
    return _converted(ADAPTER).is_dir() and all(cached(VOICES, name) for name in _voice_names(VOICE))


def _converted(adapter: Path | None) -> Path:
    version = f"{zlib.crc32(adapter.read_bytes()):08x}" if adapter else "plain"
    return user_cache_path("sayback") / f"whisper-base-{LAYOUT}-{version}"


def _voice_names(name: str) -> tuple[str, str]:
    if name.count("-") != 2:
        raise SaybackError(f"{name!r} is not the name of a Piper voice. Names look like {VOICE}.")
    locale, speaker, quality = name.split("-")
    model = f"{locale.split('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
    return model, f"{model}.json"
