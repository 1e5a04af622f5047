"""What only Python files have: functions, classes, modules and their statements."""
