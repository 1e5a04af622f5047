kind: target
version: 1
description: Desktop GPUs with mesh shaders and ray tracing.
extends: tier3
capabilities: {mesh_shaders: true, ray_tracing: true}
source:
  - checked: 2026-12-25
    note: MagicEngine's own design, with the limits of tier 3.
