"""The formats that a vocabulary is built from, one module each."""
