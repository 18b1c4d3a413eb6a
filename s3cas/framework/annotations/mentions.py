"""What readers, writers and scorers all need to know of a Mention."""

FLAGS = ("negated", "uncertain", "historical", "conditional")
"""The features of an assertion that are true or false."""
NOT_PATIENT = "not_patient"
"""Labelled corpora have the experiencer as one more flag."""
DISORDERS = "DISO"
"""The `group` of a mention that a finder or a corpus marked as a disorder."""
