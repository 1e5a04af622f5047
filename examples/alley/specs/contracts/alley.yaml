kind: contract
description: One rainy alley of a mini game, on both kinds of phone.
targets: [wechat-android, wechat-ios]
content: ["assets/*.gltf", "assets/hud.png"]
each: {tri: 2k, texture_size: 1024}
total: {tri: 36k, draw: 60, tex: 4MB, size: 1MB}
fps: 60
budget: alley
overrides:
  - {content: ["assets/courier.gltf"], each: {tri: 4k}}
  - {content: ["assets/hud.png"], mipmaps: false}
  - {targets: [wechat-android], total: {tri: 24k}}
