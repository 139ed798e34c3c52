"""Open turns answered by a language model, through LiveKit's LLM interface."""
