"""Telling the versions of a report that a later version has replaced.

A feed sends a report as preliminary, as final and perhaps as corrected, each time with the same
id. The readers of HL7 and FHIR make a note of each, with its stage in the column `note_status`.
"""

from s3cas.cohort.database import Database
from s3cas.framework.errors import plural

# The codes of OBR-25 and TXA-17 in HL7 v2, then FHIR's words, from the first stage to the last.
_STAGES = (
    "p r a di do ip in pa registered partial preliminary",
    "f au la final",
    "c amended corrected",
)


def mark_replaced(database: Database) -> list[str]:
    """Set `is_replaced` in the table `notes`, and return a remark if any note is."""
    stages = [(code, stage) for stage, codes in enumerate(_STAGES) for code in codes.split()]
    database.fill("stages", "note_status VARCHAR, stage INTEGER", stages)
    database.execute("""
        UPDATE notes SET is_replaced = true WHERE note_status = 'superseded' OR note IN (
            SELECT note FROM notes JOIN stages USING (note_status) WHERE document_id NOT NULL
            QUALIFY stage < max(stage) OVER (PARTITION BY patient_id, document_id, note_type)
        )""")
    if count := database.value("SELECT count_if(is_replaced) FROM notes"):
        return [f"A later version replaces {plural(count, 'note')}, whose mentions do not count."]
    return []
