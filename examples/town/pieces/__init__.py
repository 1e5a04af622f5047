"""The kit's pieces. They are drawn with the courier's solids, so that the two examples look alike."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))
