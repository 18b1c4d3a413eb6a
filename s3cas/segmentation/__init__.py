"""Text to tokens, sentences and abbreviations."""
