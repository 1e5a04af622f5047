kind: layout-rules
version: 1
description: An adult on foot.
agent: {radius: 0.4, height: 1.8, step: 0.2}
source:
  checked: 2026-12-25
  note: These figures are MagicEngine's own, and no building code's.
