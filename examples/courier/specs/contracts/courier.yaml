kind: contract
description: Each scene runs on a low-end phone.
targets: [web, wechat-android, tier0]
total: {tri: 30k, draw: 60, tex: 16MB}
exclude: ["features/*/trial.mir"]  # Only the features' gates play these.
