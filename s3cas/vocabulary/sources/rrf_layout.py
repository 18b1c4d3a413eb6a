"""The places of the fields in Rich Release Format, which the UMLS and RxNorm share."""

# MRCONSO.RRF and RXNCONSO.RRF have a row for each name.
CUI, LAT, TS, STT, ISPREF, SAB, TTY, CODE, STR, SUPPRESS = 0, 1, 2, 4, 6, 11, 12, 13, 14, 16
NAME_FIELDS = SUPPRESS + 1

# In MRREL.RRF and RXNREL.RRF, REL and RELA say what the second concept is to the first.
CUI1, REL, CUI2, RELA, RELATION_SAB, RELATION_SUPPRESS = 0, 3, 4, 7, 10, 14
RELATION_FIELDS = RELATION_SUPPRESS + 1

SUPPRESSED = ("O", "E", "Y")
