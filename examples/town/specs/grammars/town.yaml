kind: grammar
description: A main street of shops that leads to a market square and its clock tower.
size: [[54, 60], [74, 84]]
agent: walker
contract: town
budget: {tri: 55k}
soundscape: noon
scenes:
  day: {scene: scenes/parts/day.mir}
  controls: {scene: ../courier/scenes/parts/controls.mir}
  camera: {scene: ../courier/scenes/parts/camera.mir, with: {target: hero}}

requires:
  wall: [town, wall, plain]
  window: {tags: [town, wall, window], without: [flowers]}
  front-window: [town, wall, window]
  door: [town, wall, door]
  shopfront: [town, wall, shopfront]
  roof: [town, roof]
  paving: [paving, sand]
  cobbles: [cobbles]
  hedge: [hedge]
  picket: [picket]
  tower: [tower]
  monument: {names: [fountain, goose-statue]}
  lamp: [street-lamp]
  tree: [tree, broadleaf]
  wild-tree: {tags: [tree], without: [blossom]}
  bush: [bush]
  bench: [bench]
  bin: [bin]
  planter: [planter]
  postbox: [postbox]
  signpost: [signpost]
  stall: [stall]
  cafe: [cafe]
  goods: {tags: [goods], without: [village]}
  car: [car]

start: town
rules:
  town:
    ground: "#86b95a"
    rows:
      - {size: 5, rule: woods}
      - {size: [27, 30], rule: market}
      - rule: high-street
  woods:
    place: [{piece: wild-tree, density: 4, turn: any, scale: [0.9, 1.5]}]

  # The square has houses on three sides, and the street leaves by the fourth.
  market:
    columns:
      - rule: woods
      - size: [40, 44]
        lots:
          sides: [back, left, right]
          facing: in
          frontage: [5.5, 8]
          depth: 7
          lot: {choose: [{rule: shop, weight: 2}, house]}
          landmarks: [{size: 6, rule: belfry}]
          empty: woods
          rest: square
      - rule: woods
  belfry:
    ground: paving
    place: [{piece: tower, at: front}]
  square:
    ground: paving
    place:
      - {piece: monument, at: centre, with: [{piece: bench, at: around, count: [2, 4], gap: 2}]}
      - {piece: stall, at: left, gap: 3.5, count: [2, 3], clear: 1, with: [{piece: goods, at: right, count: [0, 1]}]}
      - {piece: cafe, at: right, gap: [2.5, 5], count: [2, 4], turn: any}
      - {piece: tree, at: back, every: 8, gap: 3.5, turn: any}
      - {piece: lamp, at: front, every: 7, gap: 1}
      - {piece: postbox, at: wall, clear: 0.8}
      - {piece: planter, at: wall, count: [2, 6], gap: 0.3}

  high-street:
    columns:
      - {face: right, rule: street-side}
      - {size: 3, face: right, rule: pavement}
      - {size: [5.5, 6.5], rule: road}
      - {size: 3, face: left, rule: pavement}
      - {face: left, rule: street-side}
  road:
    ground: cobbles
    rows:
      - face: right
        place:
          - {piece: car, at: front, gap: 0.2, turn: 90, count: [0, 2]}
          - {piece: car, at: back, gap: 0.2, turn: 90, count: [1, 2]}
      - size: 20
        entry: {id: hero, scene: ../courier/scenes/parts/courier.mir, with: {jump: controls__jump, steer: controls__move}}
  pavement:
    ground: paving
    place:
      - {piece: lamp, at: front, every: 10, gap: 0.2}
      - {piece: signpost, at: front, gap: 0.3, count: [0, 1]}
      - {piece: bin, at: front, gap: 0.2, count: [1, 2]}
      - {piece: bench, at: back, gap: 0.2, count: [0, 2]}
      - {piece: goods, at: back, gap: 0.2, count: [2, 4]}
      - {piece: planter, at: back, gap: 0.2, count: [2, 4]}

  # Shops stand near the square, and cottages with gardens farther out.
  street-side:
    lots:
      frontage: [5.5, 8.5]
      depth: 14
      density: 0.92
      lot:
        zones:
          - {within: 29, rows: [back-garden, {size: [6.5, 8], choose: [{rule: shop, weight: 3}, house]}]}
          - rule: cottage
      empty: green
      rest: woods
  shop:
    building: {storeys: [2, 3], wall: wall, window: window, upper: front-window, door: door, front: shopfront, roof: roof}
  house:
    building: {storeys: [2, 3], wall: wall, window: window, upper: front-window, door: door, roof: roof}
  cottage:
    rows:
      - rule: back-garden
      - size: [5.5, 6.5]
        building: {storeys: [1, 2], wall: wall, window: window, front: front-window, door: door, roof: roof}
      - size: [3, 4]
        fence: {piece: picket, sides: [front, left], gap: 1.6}
        place: [{piece: bush, at: corner, count: [0, 2], turn: any}]
  back-garden:
    place:
      - {piece: hedge, at: back, every: 2.1}
      - {piece: tree, count: [0, 1], turn: any}
  green:
    place:
      - {piece: bench, at: front, gap: 0.5, turn: 180, count: [0, 1]}
      - {piece: tree, density: 4, turn: any}
      - {piece: bush, density: 4, turn: any}
