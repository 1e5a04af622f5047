"""What can go wrong with the files that a command is given."""

from ..report.diagnostic import Rule

CANNOT_WRITE = Rule(
    "file/cannot-write",
    "A file could not be written",
    "The message gives the operating system's reason. Files are written under a temporary name and then renamed, "
    "so whatever was there before is still whole.",
    unjudged=True,
)
CANNOT_READ = Rule(
    "file/cannot-read",
    "A folder could not be listed",
    "Files that cannot be seen cannot be judged, so this is never a pass. The message gives the operating "
    "system's reason.",
    unjudged=True,
)
EXISTS = Rule(
    "file/exists",
    "A file is already there",
    "Commands that start something never overwrite your work. Edit the file, or move it away and run the command "
    "again.",
    unjudged=True,
)
