# What no table of keys says, for a model that has no manual. The tests send each example as a patch.
scene:
  text: |
    A scene is a .mir file of nodes, each with an id, an op and attrs. Units are metres and degrees, and Y is up.
    A node's position, yaw and scale are in its `parent`. A model's front is +Z, and a camera looks along -Z.
    A shape.box or shape.cylinder stands on its origin, as a model from the vault does. A shape.sphere is around it.
    A query gives each node's `bounds` in the world, so to stand one thing on another, use the top of those.
    An object that overlaps another, or floats, gets a warning. Its `overlaps` or `floats` says that this is meant.
    Paths start at the scene's own folder. Colours are linear, from 0 to 1. A scene with no camera or light gets defaults.
    A material from the vault is placed as a scene.instance, and then has the id `PLACEMENT__surface`.
  example:
    file: scenes/porch.mir
    edits:
      - {add: floor, op: shape.box, attrs: {size: [6, 0.2, 6], position: [0, -0.2, 0]}}
      - {add: red, op: material.pbr, attrs: {color: [0.8, 0.05, 0.05]}}
      - {add: crate, op: shape.box, attrs: {material: red, position: [1, 0, 0]}}
      - {add: sun, op: light.directional, attrs: {intensity: 3}}
      - {add: eye, op: camera, attrs: {position: [0, 3, 6], look_at: [0, 0, 0]}}

layout:
  text: |
    A layout is a floor plan whose rules are proved: nothing collides, and an agent can walk each route.
    A room's `floor` is a polygon of [x, z] points. A door's or a window's `from` and `to` lie on one of its edges.
    A door joins each room that has a wall there, and otherwise leads outside.
    A placement has a `parent`, which is usually its room, and a `size` or an `asset`. Its `position` is the middle of
    its base, and its front is +Z. Paths start at the project's root. An `adult` needs a way 0.8 m wide.
    A pathway's ends are the names of doors and points, or `PLACEMENT.SLOT`.
    In a patch, each entry of a section is a node such as `placements/desk`, and any other key takes a whole `value`.
    Routes, constraints and `rules` are free to state in the patch that creates the layout. Later they need a grant.
  example:
    file: specs/layouts/den.yaml
    create: layout
    edits:
      - {add: rooms/den, attrs: {floor: [[0, 0], [4, 0], [4, 3], [0, 3]]}}
      - {add: doors/front, attrs: {room: den, from: [0, 1], to: [0, 2]}}
      - {add: points/window, attrs: {room: den, at: [3.4, 2]}}
      - {add: placements/desk, attrs: {parent: den, size: [1.2, 0.75, 0.6], position: [2, 0, 0.3]}}
      - {add: pathways, value: [{from: front, to: window}]}

level:
  text: |
    A level proves that an agent can get about on the triangles of scenes or models. It is checked with every patch to them.
    `rules` is the name of `layout-rules`, or holds an `agent` as those do. Paths start at the project's root.
    Each key is a node of a patch. Once the level exists, changing it needs a grant, so undo it and create it again.
  example:
    file: specs/levels/porch.yaml
    create: level
    edits:
      - {add: geometry, value: [scenes/porch.mir]}
      - {add: rules, attrs: {agent: {radius: 0.3, height: 1.6, step: 0.2}}}
      - {add: points, attrs: {start: {at: [-2, 0, 0]}, goal: {at: [2.4, 0, 0]}}}
      - {add: pathways, value: [{from: start, to: goal}]}

grammar:
  text: |
    A grammar says how the vault's pieces go together. A patch with `grow` makes a scene of it.
    `requires` names each kind of piece by the tags that a search shows. Rules divide plots, and place those pieces.
    Some plot needs `entry`, where the agent starts. Each key is a node of a patch.
  example:
    file: specs/grammars/grove.yaml
    create: grammar
    edits:
      - {add: size, value: [30, 30]}
      - {add: requires, attrs: {tree: [tree]}}
      - {add: start, value: grove}
      - {add: rules, attrs: {grove: {ground: "#7fb854", entry: true, place: [{piece: tree, count: [8, 12]}]}}}

behaviour:
  text: |
    A game's rules are logic.* nodes. Their `start`, `step`, `enter`, `exit` and `do` hold statements, in a string or a list
    of strings, and `when` holds a condition. They run at 60 steps a second. Nodes and variables are named by their ids.
    Statements: `v = 1; self.x += 2 * dt`, `let a = 2.5`, `if a { … } else if b { … } else { … }`, `while a { … }`,
    `for i in 0..5 { … }`, `for coin in coins { … }` over children or copies, `break`, `continue`, `return`, and calls.
    Operators: `a ? b : c`, `or`, `and`, `not`, comparisons, `+ - * / %`. `1 / 2` is 0, and `1.0 / 2` is a half.
    Types: int, fixed (a `float` in signatures), bool, and actor, which is a scene node, `self`, `other` or `none`.
    An actor's fields: x, y, z and position, in its parent; vx, vy, vz and velocity, in metres a second; gravity; yaw, pitch
    and roll, in degrees; scale, scale_x, scale_y, scale_z; shown; and for sprites, frame and alpha.
    Read only: world_x, world_y, world_z, alive, grounded, ground, ceiling, wall, crushed, hit_vx and hit_vy.
    `touching` and `entered` need a logic.collider or logic.character on both nodes, or in a flat game, a logic.body.
    Describe `functions` for all that can be called, or one by its name, and `input-script` to try the game.
  example:
    file: scenes/game.mir
    edits:
      - {add: floor, op: shape.box, attrs: {size: [12, 1, 8], position: [0, -1, 0]}}
      - {add: solid, op: logic.collider, attrs: {node: floor}}
      - {add: hero, op: shape.cylinder, attrs: {radius: 0.3, height: 1.6}}
      - {add: body, op: logic.character, attrs: {node: hero}}
      - {add: gem, op: shape.sphere, attrs: {radius: 0.2, position: [2, 0.5, 0]}}
      - {add: sensor, op: logic.collider, attrs: {node: gem, kind: trigger}}
      - {add: run, op: logic.input, attrs: {keys: [d]}}
      - {add: gems, op: logic.var, attrs: {type: int}}
      - add: control
        op: logic.machine
        attrs: {node: hero, step: ["walk(self, held(run) ? 1 : 0, 0)", "if entered(gem) { gems += 1; despawn(gem) }"]}

script:
  text: |
    A script is a .py file in a typed subset of Python, which a logic.script node names. It is compiled, and never imported.
    Each `node` runs its `start(self)` once, and its `step(self)` at every step. It imports from `magicengine.script`.
    `scene.ID` is the node or the variable of that id. Every parameter and result states its type: int, float, bool, Vec2,
    Vec3, Actor or a subclass that declares fields, an IntEnum, a dataclass, a tuple, or a list of fixed length.
    A patch writes no .py file. The strings of `behaviour` can call the same `functions`.

input-script:
  text: |
    A list of lines, to play before a frame is drawn. `at` is a step, from 0, and `hold` is a number of steps. There are 60
    steps in a second. `input` and `axis` take the id of a node, and not a key's name.
    {"input": "jump", "at": 10, "hold": 2} holds a logic.input down.
    {"axis": "move", "value": [1, 0], "at": 0, "hold": 30} tilts a logic.axis. Up is +y. With `to`, it changes evenly.
    {"stick": "left", "value": [0, 1], "at": 0, "hold": 30} tilts a gamepad's stick.
    {"pointer": [0.5, 0.8], "at": 0, "hold": 2} is a finger, as parts of the screen from its top left. It takes `to` and `finger`.
    {"hover": [0.5, 0.5], "at": 0, "hold": 2} is a mouse.
    {"screen": [390, 844], "safe": [0, 47, 0, 34], "touch": true} is the screen, and {"language": "zh"} the language.
    {"save": {"best": 41.5}} gives saved variables, and {"reply": "advert", "after": 30} answers a logic.service.
