"""How the language of one note type differs from another's (Patterson, chapter 3)."""
