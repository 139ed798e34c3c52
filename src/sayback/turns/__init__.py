"""When the caller has finished, backchannel or interruption, and what has been played. Pure."""
