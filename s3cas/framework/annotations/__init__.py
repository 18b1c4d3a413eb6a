"""Reading and writing the types of a CAS, for annotators and writers alike."""
