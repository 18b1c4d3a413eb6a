"""What a note asserts of each mention: negated, uncertain, past, conditional, or of whom."""
