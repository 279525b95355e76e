"""The factors of the model, each in a file. None changes anything, or reads what another has done."""
