"""From a notebook to self-contained HTML fragments, which both formats are made from."""
