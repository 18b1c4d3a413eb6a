"""The review loop: a sample goes to eHOST or INCEpTION, and gold comes back."""
