"""A result, written for people and programs."""
