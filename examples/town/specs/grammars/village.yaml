kind: grammar
description: Walled courtyards along narrow lanes, with a temple, a pond and kitchen gardens among them.
size: [[70, 76], [56, 62]]
agent: walker
contract: town
budget: {tri: 55k}
soundscape: village-dusk
scenes:
  day: {scene: scenes/parts/day.mir}
  controls: {scene: ../courier/scenes/parts/controls.mir}
  camera: {scene: ../courier/scenes/parts/camera.mir, with: {target: hero}}

requires:
  wall: [village, wall, plain]
  window: [village, wall, window]
  door: [village, wall, door]
  roof: [village, roof]
  yard-wall: [village, fence]
  gate: [village, gate]
  paving: [paving, grey]
  pagoda: [pagoda]
  pavilion: [pavilion]
  pond: [pond]
  well: [well]
  lantern: [village, lantern]
  tea-table: [tea-table]
  goods: [village, goods]
  haystack: [haystack]
  crop: [crop]
  cart: [cart]
  blossom: [tree, blossom]
  tree: {tags: [tree], without: [blossom], names: [tree-*, pine]}
  bamboo: [bamboo]
  rock: [rock]

start: village
rules:
  village:
    ground: "#86b95a"
    rows:
      - {size: 5, rule: woods}
      - rule: lane-side
      - {size: 5, rule: lane}
      - {face: back, rule: lane-side-with-pond}
      - {size: 5, rule: fields}
  lane:
    ground: "#d8c49a"
    entry: {id: hero, scene: ../courier/scenes/parts/courier.mir, with: {jump: controls__jump, steer: controls__move}}
    place:
      - {piece: lantern, at: back, every: 11, gap: 0.3}
      - {piece: cart, at: front, gap: 0.3, turn: 90, count: [1, 2]}
  lane-side:
    lots: {frontage: [14.5, 17], gap: [1.5, 3], lot: homestead, landmarks: [{size: 13, rule: temple}], empty: woods}
  lane-side-with-pond:
    lots: {frontage: [14.5, 17], gap: [1.5, 3], lot: homestead, landmarks: [{size: 13, rule: garden}], empty: woods}
  homestead:
    rows: [woods, {size: [15, 18], rule: courtyard}, {size: [0.5, 2]}]

  # The hall faces the gate, and a wing stands on one side of the yard or on both.
  courtyard:
    ground: paving
    fence: {piece: yard-wall, gate: gate}
    rows:
      - {size: [4.5, 5], inset: 0.3, rule: hall}
      - choose:
          - {weight: 3, columns: [{size: 3.8, face: right, rule: wing}, yard, {size: 3.8, face: left, rule: wing}]}
          - columns: [{size: 4, face: right, rule: wing}, yard]
          - columns: [yard, {size: 4, face: left, rule: wing}]
  hall:
    building: {storeys: [1, 2], wall: wall, window: window, windows: 0.2, door: door, roof: roof}
  wing:
    max: [[6.5, 8], 3.6]
    building: {wall: wall, window: window, windows: 0.1, door: door, roof: roof}
  yard:
    place:
      - {piece: blossom, count: [0, 1], turn: any, scale: [0.8, 1]}
      - {piece: tea-table, count: [0, 1], turn: any}
      - {piece: well, at: corner, count: [0, 1]}
      - {piece: goods, at: wall, gap: 0.2, count: [1, 3]}
      - {piece: bamboo, at: corner, gap: 0.5, count: [0, 2]}

  temple:
    rows:
      - rule: woods
      - size: 16
        ground: paving
        place:
          - {piece: pagoda, at: centre, clear: 1.5}
          - {piece: blossom, at: corner, gap: 1.3, count: [2, 4], turn: any}
          - {piece: lantern, at: front, every: 5, gap: 3}
  garden:
    place:
      - {piece: pond, at: centre, scale: [1.3, 1.6], with: [{piece: pavilion, at: back, gap: 0.8}]}
      - {piece: blossom, density: 1.2, turn: any}
      - {piece: bamboo, at: wall, gap: 0.5, count: [3, 6], turn: any}
      - {piece: rock, count: [2, 4], turn: any}
  fields:
    lots:
      frontage: [7, 12]
      gap: 1.5
      density: 0.75
      lot: {ground: "#a98456", place: [{piece: crop, at: centre, every: 1.4}]}
      empty: {place: [{piece: haystack, density: 6, turn: any}]}
  woods:
    place:
      - {piece: tree, density: 3, turn: any, scale: [0.9, 1.4]}
      - {piece: bamboo, density: 1, turn: any}
