kind: target
version: 1
description: Desktop GPUs, with the bandwidth for a visibility buffer.
extends: tier2
capabilities: {desktop_bandwidth: true}
limits: {texture_size: 16384}
texture_format: bc7
basis_format: bc7
source:
  - checked: 2026-12-25
    note: MagicEngine's own design. The texture size is our assumption about desktop GPUs, not a vendor's guarantee.
