"""Text to tokens, sentences, abbreviations and sections."""
