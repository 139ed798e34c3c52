"""Ways to reach a call. A transport only moves audio, keys, playback marks and events."""
