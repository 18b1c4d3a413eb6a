"""The formats that a vocabulary is built from, one module each. `reading` tells them apart."""
