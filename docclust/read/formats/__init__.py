"""One module for each format; registry.py says which, and what each kind must offer."""
