"""Files, frames and arrays to validated predictions."""
