"""Clinical notes in, disambiguated UIMA documents out."""
