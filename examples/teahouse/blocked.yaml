# specs/teahouse.yaml with `table` moved. It touches nothing, yet nobody can get past it into the snug.
#   me check examples/teahouse/blocked.yaml --plot plan.svg
kind: layout
name: teahouse
rules: adult # A disc 0.8 m wide must get from the front door to every slot.

# Each edge of a floor is a wall. What is in a room is placed from the room's own `position`.
rooms:
  tearoom: {floor: [[0, 0], [5.4, 0], [5.4, 5.6], [0, 5.6]]}
  kitchen: {floor: [[0, 0], [3, 0], [3, 2.8], [0, 2.8]], position: [5.4, 0, 0]}
  snug: {floor: [[0, 0], [3, 0], [3, 2], [2.2, 2.8], [0, 2.8]], position: [5.4, 0, 2.8]}

# A door joins the two rooms that it lies between. With no room beyond it, it leads outside.
doors:
  front: {room: tearoom, from: [1.9, 5.6], to: [2.9, 5.6], swing: in, clearance: 1.1}
  service: {room: kitchen, from: [0, 1.7], to: [0, 2.6], swing: in, hinge: to}
  arch: {room: snug, from: [0, 0.5], to: [0, 1.5]}

windows:
  garden: {room: tearoom, from: [0, 1.0], to: [0, 2.4], clearance: 0.3}
  lane: {room: tearoom, from: [0, 3.3], to: [0, 4.7], clearance: 0.3}
  street: {room: tearoom, from: [3.5, 5.6], to: [4.9, 5.6]}
  yard: {room: kitchen, from: [1.1, 0], to: [2.1, 0], sill: 1.1, height: 1}
  bay: {room: snug, from: [2.9, 2.1], to: [2.3, 2.7]}

points:
  till: {room: tearoom, at: [3.0, 2.1]}

# A placement is a box of `size`, [x, y, z], that stands on its `position`. Its front is its own +Z.
# A slot is a place to stand and use it, in its own coordinates.
placements:
  counter: {parent: tearoom, size: [2.2, 0.95, 0.6], position: [3.3, 0, 1.3], fixed: true}
  urn: {parent: counter, size: [0.36, 0.5, 0.36], position: [0.8, 0.95, 0], anchor: counter}
  shelves: {parent: tearoom, size: [2.6, 1.9, 0.3], position: [3.5, 0, 0.15], anchor: wall}
  table: {parent: tearoom, size: [1.1, 0.74, 1.1], position: [4.25, 0, 3.8]} # Moved.
  garden_table: {parent: tearoom, size: [0.9, 0.74, 0.8], position: [0.5, 0, 1.7]}
  garden_seat:
    parent: garden_table
    size: [0.9, 0.45, 0.45]
    position: [0, 0, -0.75]
    slots:
      sit: {foot: [0.9, 0], tolerance: 0.1}
  lane_table: {parent: tearoom, size: [0.9, 0.74, 0.8], position: [0.5, 0, 4.0]}
  lane_seat:
    parent: lane_table
    size: [0.9, 0.45, 0.45]
    position: [0, 0, -0.75]
    slots:
      sit: {foot: [0.9, 0], tolerance: 0.1}

  sink: {parent: kitchen, size: [2.2, 0.9, 0.6], position: [1.3, 0, 0.3], anchor: wall}
  stove:
    parent: kitchen
    size: [0.9, 0.9, 0.6]
    position: [2.7, 0, 1.4]
    yaw: -90
    slots:
      brew: {foot: [0, 0.75], tolerance: 0.1, touch: [0, 0.95, 0], reach: 0.9}

  rug: {parent: snug, size: [1.7, 0.01, 1.5], position: [1.3, 0, 1.25]} # Too low to be in anything's way.
  sofa:
    parent: snug
    size: [1.7, 0.8, 0.7]
    position: [2.65, 0, 1.0]
    yaw: -90
    slots:
      sit: {foot: [0, 0.8], tolerance: 0.1}
  books: {parent: snug, size: [1.6, 1.8, 0.32], position: [1.0, 0, 2.64], yaw: 180, anchor: wall}

# Routes that must be open, besides those from the front door to the slots.
pathways:
  - {from: front, to: till}
