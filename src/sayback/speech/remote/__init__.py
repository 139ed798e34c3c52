"""LiveKit's provider plugins as a call's listener, language model and voice."""
