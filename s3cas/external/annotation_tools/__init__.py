"""The project formats of eHOST and INCEpTION, which readers, writers and reviews all use."""
