title: MagicEngine layout
description: "Rooms, and what stands in them. Y is up, lengths are in metres, and plan points are [x, z]."
required: [rooms]
properties:
  rules:
    title: a name, rules in place, or a list of those
    description: Who must get about. The default is `adult`.
    type: [string, number, object, array]
    minItems: 1
    items: {title: a name or rules in place, type: [string, number, object]}
  entry: {$ref: "#/definitions/text", description: Where routes to slots start. The default is the first outside door by name.}
  rooms:
    description: Floors, whose edges are walls.
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [floor]
      properties:
        description: {$ref: "#/definitions/text"}
        floor: {$ref: "#/definitions/polygon"}
        height: {$ref: "#/definitions/size", description: The default is 2.6.}
        parent: {$ref: "#/definitions/parent"}
        position: {$ref: "#/definitions/point3"}
        yaw: {$ref: "#/definitions/yaw"}
        rotation: {$ref: "#/definitions/rotation"}
        scale: {$ref: "#/definitions/scale"}
        matrix: {$ref: "#/definitions/matrix"}
        agents: {$ref: "#/definitions/agents"}
  open:
    description: Pairs of rooms with no wall between them.
    type: array
    items: {title: a pair of rooms, type: array, minItems: 2, maxItems: 2, items: {$ref: "#/definitions/text"}}
  doors:
    description: Openings in a room's wall.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [room, from, to]
      properties:
        description: {$ref: "#/definitions/text"}
        room: {$ref: "#/definitions/text"}
        from: {$ref: "#/definitions/point2"}
        to: {$ref: "#/definitions/point2"}
        height: {$ref: "#/definitions/size", description: The default is the room's.}
        swing: {enum: [in, out, none], description: "`in` is into `room`. The default is `none`."}
        hinge: {enum: [from, to], description: The default is `from`.}
        clearance: {$ref: "#/definitions/gap", description: "The depth kept free in front of it, in `room`."}
        agents: {$ref: "#/definitions/agents"}
  windows:
    description: Windows in a room's wall.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [room, from, to]
      properties:
        description: {$ref: "#/definitions/text"}
        room: {$ref: "#/definitions/text"}
        from: {$ref: "#/definitions/point2"}
        to: {$ref: "#/definitions/point2"}
        sill: {$ref: "#/definitions/gap", description: The default is 0.9.}
        height: {$ref: "#/definitions/size", description: Above the sill. The default is 1.2.}
        clearance: {$ref: "#/definitions/gap", description: The depth kept free in front of it.}
  stairs:
    description: Flights between two rooms.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [from, to, width]
      properties:
        description: {$ref: "#/definitions/text"}
        from: {$ref: "#/definitions/spot", description: The middle of one end.}
        to:
          description: The middle of the other. A spiral with an `angle` needs only the `room`.
          type: object
          additionalProperties: false
          required: [room]
          properties:
            room: {$ref: "#/definitions/text"}
            at: {$ref: "#/definitions/point2"}
        via: {$ref: "#/definitions/via"}
        winders: {type: integer, minimum: 1, maximum: 100, description: "The steps that go round each corner of `via`, in place of a landing."}
        spiral:
          description: It winds round a centre, at the distance of `from`.
          type: object
          additionalProperties: false
          required: [centre, direction]
          properties:
            centre: {$ref: "#/definitions/point2", description: In the coordinates of the room of `from`.}
            direction: {enum: [clockwise, anticlockwise], description: "Seen from above, on the way from `from` to `to`."}
            angle: {title: an angle in degrees, type: number, minimum: 1, maximum: 3600, description: "How far it goes round. The default is as far as `to`, which is at most 360."}
        width: {$ref: "#/definitions/size"}
        well: {$ref: "#/definitions/gap", description: "How far the opening in the floor above runs, from the top. The default is all the way, or for a spiral at most 270°."}
        steps: {type: integer, minimum: 1, maximum: 10000, description: The default is as many as make each about 0.18 m.}
        agents: {$ref: "#/definitions/agents"}
  ramps:
    description: Slopes between two rooms.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [from, to, width]
      properties:
        description: {$ref: "#/definitions/text"}
        from: {$ref: "#/definitions/spot", description: The middle of one end.}
        to: {$ref: "#/definitions/spot", description: The middle of the other.}
        via: {$ref: "#/definitions/via"}
        width: {$ref: "#/definitions/size"}
        well: {$ref: "#/definitions/gap", description: "How far the opening in the floor above runs, from the top. The default is all the way."}
        agents: {$ref: "#/definitions/agents"}
  points:
    description: Named places, for routes.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [room, at]
      properties:
        description: {$ref: "#/definitions/text"}
        room: {$ref: "#/definitions/text"}
        at: {$ref: "#/definitions/point2"}
  zones:
    description: Named parts of a room's floor.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [room, area]
      properties:
        description: {$ref: "#/definitions/text"}
        room: {$ref: "#/definitions/text"}
        area: {$ref: "#/definitions/polygon"}
        clear: {type: boolean, description: "Nothing may stand in it, but for what names it as its `zone`."}
  groups:
    description: Transforms with no body.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      properties:
        description: {$ref: "#/definitions/text"}
        parent: {$ref: "#/definitions/parent"}
        position: {$ref: "#/definitions/point3"}
        yaw: {$ref: "#/definitions/yaw"}
        rotation: {$ref: "#/definitions/rotation"}
        scale: {$ref: "#/definitions/scale"}
        matrix: {$ref: "#/definitions/matrix"}
        zone: {$ref: "#/definitions/text", description: "The zone that it, and all under it, must lie in."}
        fixed: {type: boolean, description: "`me repair` moves neither it nor what is under it."}
  placements:
    description: The objects.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        description: {$ref: "#/definitions/text"}
        parent: {$ref: "#/definitions/parent"}
        position: {$ref: "#/definitions/point3"}
        yaw: {$ref: "#/definitions/yaw"}
        rotation: {$ref: "#/definitions/rotation"}
        scale: {$ref: "#/definitions/scale"}
        matrix: {$ref: "#/definitions/matrix"}
        zone: {$ref: "#/definitions/text", description: "The zone that it, and all under it, must lie in."}
        fixed: {type: boolean, description: "`me repair` moves neither it nor what is under it."}
        size: {title: "three lengths, [x, y, z]", type: array, minItems: 3, maxItems: 3, items: {$ref: "#/definitions/gap"}}
        asset: {$ref: "#/definitions/text", description: "A model, from the project's root. Beside `size`, it gives only the cost."}
        units: {enum: [m, cm, mm, in, ft], description: The asset's. The default is `m`.}
        solid: {type: boolean, description: "If false, it is in nothing's way."}
        overlaps: {$ref: "#/definitions/texts", description: Placements or groups that it may pass into.}
        embed: {$ref: "#/definitions/gap", description: "How far it may pass into a wall, floor or ceiling."}
        anchor: {$ref: "#/definitions/texts", description: "What it must touch: `floor`, `wall`, `ceiling` or a placement."}
        slots: {$ref: "#/definitions/slots"}
  pathways:
    description: Routes that must be open, between doors, points and slots.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [from, to]
      properties:
        from: {$ref: "#/definitions/text"}
        to: {$ref: "#/definitions/text"}
        agents: {$ref: "#/definitions/agents"}
  constraints:
    description: How one placement must stand to another.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [from, to]
      properties:
        from: {$ref: "#/definitions/text"}
        to: {$ref: "#/definitions/text"}
        min: {$ref: "#/definitions/gap", description: The least distance between their outlines in plan.}
        max: {$ref: "#/definitions/gap", description: The greatest.}
        facing: {title: an angle in degrees, type: number, minimum: 0, maximum: 180, description: "The most that the front (+Z) of `from` may point away from `to`."}
  waivers:
    description: Faults that are accepted, each up to a ceiling.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [rule, subject, reason, approver]
      properties:
        rule: {$ref: "#/definitions/text", description: "A rule's code, such as layout/collision."}
        subject: {$ref: "#/definitions/texts", description: "One name, or two in any order."}
        agents: {$ref: "#/definitions/agents"}
        ceiling:
          description: The worst figures that are accepted.
          type: object
          additionalProperties: false
          properties:
            angle: {$ref: "#/definitions/degrees"}
            clearance: {$ref: "#/definitions/length"}
            depth: {$ref: "#/definitions/length"}
            distance: {$ref: "#/definitions/length"}
            gap: {$ref: "#/definitions/length"}
            headroom: {$ref: "#/definitions/length"}
            overhang: {$ref: "#/definitions/length"}
            rise: {$ref: "#/definitions/length"}
            slope: {$ref: "#/definitions/degrees"}
            width: {$ref: "#/definitions/length"}
        reason: {$ref: "#/definitions/text"}
        approver: {$ref: "#/definitions/text"}
        expires: {$ref: "#/definitions/date", description: The last day on which it holds.}
definitions:
  degrees: {title: an angle in degrees, type: number, minimum: 0, maximum: 180}
  number: {title: a finite number, type: number, minimum: -1000000, maximum: 1000000}
  point2: {title: "a plan point, [x, z]", type: array, minItems: 2, maxItems: 2, items: {$ref: "#/definitions/number"}}
  point3: {title: "a point, [x, y, z]", type: array, minItems: 3, maxItems: 3, items: {$ref: "#/definitions/number"}}
  polygon: {title: a list of plan points, type: array, minItems: 3, maxItems: 10000, items: {$ref: "#/definitions/point2"}}
  yaw: {$ref: "#/definitions/number", description: "In degrees: 90 turns +Z into +X."}
  rotation: {title: "a quaternion, [x, y, z, w]", type: array, minItems: 4, maxItems: 4, items: {$ref: "#/definitions/number"}}
  scale: {title: "a number, or three", type: [number, array], minimum: -1000000, maximum: 1000000, minItems: 3, maxItems: 3, items: {$ref: "#/definitions/number"}}
  matrix: {title: "16 numbers, column by column", type: array, minItems: 16, maxItems: 16, items: {$ref: "#/definitions/number"}}
  parent: {$ref: "#/definitions/text", description: "A room, group or placement."}
  agents: {$ref: "#/definitions/texts", description: The names of the rules that it is judged for. The default is all.}
  via: {title: a list of plan points, type: array, minItems: 1, maxItems: 100, items: {$ref: "#/definitions/point2"}, description: "The corners of its centre line, in the coordinates of the room of `from`. Each has a landing."}
  spot:
    type: object
    additionalProperties: false
    required: [room, at]
    properties:
      room: {$ref: "#/definitions/text"}
      at: {$ref: "#/definitions/point2"}
  slots:
    description: Places to stand and use it, in its own coordinates.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        description: {$ref: "#/definitions/text"}
        foot: {$ref: "#/definitions/point2"}
        tolerance: {$ref: "#/definitions/gap", description: How far from `foot` the agent may stand. The default is 0.}
        area: {$ref: "#/definitions/polygon", description: "In place of `foot`: stand anywhere in this."}
        side: {enum: [front, back, left, right], description: "Stand beyond this face. The front is +Z, and the left +X."}
        facing: {$ref: "#/definitions/yaw", description: "The way the agent faces. The default is toward `touch`, or the object."}
        touch: {$ref: "#/definitions/point3", description: What the agent must see and reach.}
        reach: {$ref: "#/definitions/gap", description: How far `touch` may be from the agent's axis.}
        required: {type: boolean, description: "If false, a failure is only a warning."}
        agents: {$ref: "#/definitions/agents"}
