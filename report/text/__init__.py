"""The report for a terminal. Writers make lines of styled spans, and only the last step knows about colour."""
