"""Where handout/roster.py finds `unique_names`."""

from reportgen.files.names import unique_names as unique_names
