"""Other tools' formats: MetaMap's and cTAKES's candidates, eHOST's and INCEpTION's projects."""
