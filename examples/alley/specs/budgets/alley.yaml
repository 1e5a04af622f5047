kind: budget
description: The limits come from the contract, so each phone has its own.
accounts:
  street:
    share: {tri: 45%, draw: 45%}
    borrow: 25%
    accounts:
      walls: {content: [assets/wall.gltf], count: 16}
      ground: {content: [assets/ground.gltf], count: 4}
      puddles:
        count: 4
        options:
          glassy: {content: [assets/puddle_glassy.gltf], use: {ms: 6.1}}
          opaque: {content: [assets/puddle_opaque.gltf], use: {ms: 1.3}, loss: 3}
  props:
    share: {tri: 30%, draw: 40%}
    borrow: 25%
    accounts:
      crates: {content: [assets/crate.gltf], count: 8}
      barrels: {content: [assets/barrel.gltf], count: 4}
      signs: {content: [assets/sign.gltf], count: 2}
      lamps:
        count: 3
        options:
          live: {content: [assets/lamp.gltf], use: {ms: 0.9}}
          baked: {content: [assets/lamp_baked.gltf], loss: 2}
  rain: {limits: {draw: 2}, use: {tri: 1200, draw: 1, ms: 2.4}}
  courier: {share: {tri: 15%, draw: 5%}, lend: 0, content: [assets/courier.gltf], use: {ms: 1.5}}
  ui: {limits: {draw: 4}, use: {draw: 3, ms: 0.5}, content: [assets/hud.png]}
