kind: contract
description: One alley of a mini game, on both kinds of phone.
targets: [wechat-android, wechat-ios]
content: ["assets/*.gltf", "assets/hud.png"]
exclude: ["assets/lamp_baked.gltf", "assets/puddle_glassy.gltf"]
each: {tri: 2k, texture_size: 1024}
total: {tri: 20k, draw: 60, tex: 4MB, size: 1MB}
budget: alley
overrides:
  - {content: ["assets/courier.gltf"], each: {tri: 4k}}
  - {content: ["assets/hud.png"], mipmaps: false}
