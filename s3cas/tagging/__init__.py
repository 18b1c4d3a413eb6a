"""Part-of-speech taggers: TnT, Brill's, and a small network that the shipped models use."""
