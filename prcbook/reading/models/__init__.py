"""Several models on the same items: telling them apart in files, and pairing their rows."""
