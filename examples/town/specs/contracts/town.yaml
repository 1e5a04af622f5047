kind: contract
description: Each place runs as a WeChat mini game on a low-end phone.
extends: wechat-mini-game
targets: [web, wechat-android, wechat-ios]
discover: ["scenes/**"]
total: {tri: 60k, draw: 60}
