kind: target
version: 1
description: Recent mobile GPUs, with tier 1's capabilities and higher limits.
extends: tier1
limits: {texture_size: 8192, uniform_block: 64KB, draw_buffers: 8}
source:
  - url: https://github.com/gpuweb/gpuweb/blob/da251f90/spec/index.bs
    checked: 2026-12-25
    note: The limits are WebGPU's defaults, as read here.
  - checked: 2026-12-25
    note: The capabilities and texture formats of each tier are MagicEngine's own design.
