"""From HTML fragments to Typst source, and from that to a PDF."""
