kind: budget
accounts:
  street:
    limits: {tri: 8k, draw: 30}
    accounts:
      walls: {content: [assets/wall.gltf], count: 16}
      ground: {content: [assets/ground.gltf], count: 4}
      puddles: {content: [assets/puddle_opaque.gltf], count: 4}
  props:
    limits: {tri: 7k, draw: 22}
    borrow: 25%
    accounts:
      crates: {content: [assets/crate.gltf], count: 8}
      barrels: {content: [assets/barrel.gltf], count: 4}
      lamps: {content: [assets/lamp.gltf], count: 3}
      signs: {content: [assets/sign.gltf], count: 2}
  courier: {limits: {tri: 5k, draw: 4}, lend: 0, content: [assets/courier.gltf]}
  ui: {limits: {draw: 4}, use: {draw: 3}, content: [assets/hud.png]}
