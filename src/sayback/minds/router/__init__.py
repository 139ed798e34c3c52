"""Open turns answered with no key and no language model."""
