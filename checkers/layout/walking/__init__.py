"""Where a disc can stand and go. Verdicts come from distances, never from buffered shapes."""
