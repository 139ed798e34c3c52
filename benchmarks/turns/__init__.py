"""Sayback against livekit-agents and Pipecat, timed on the audio at the client."""
