"""Tables of other shapes, turned into one row for each item before any role is sought."""
