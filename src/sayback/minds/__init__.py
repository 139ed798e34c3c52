"""What answers an open turn: a language model, or the keyless router."""
