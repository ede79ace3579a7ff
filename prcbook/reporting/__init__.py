"""Report notebooks and the nbconvert exporters."""
