"""The report as one page. Python writes what is read; the scripts draw the treemap and filter the findings."""
