"""Training scripts for the models that ship in the wheel."""
