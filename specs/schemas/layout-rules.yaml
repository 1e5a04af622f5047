title: MagicEngine layout rules
description: Who must get about a layout, and how exactly it must be built. Lengths are in metres.
properties:
  extends: {$ref: "#/definitions/extends"}
  agent:
    type: object
    additionalProperties: false
    properties:
      radius: {$ref: "#/definitions/size", description: "Routes are for a disc of this radius."}
      height: {$ref: "#/definitions/size", description: Nothing above this is in its way.}
      step: {$ref: "#/definitions/gap", description: Nothing below this is in its way.}
      eye: {$ref: "#/definitions/size", description: Where its line of sight starts. The default is 93% of its height.}
      slope: {$ref: "#/definitions/slope", description: "In a level, the steepest floor. The default is 45."}
      drop: {$ref: "#/definitions/gap", description: "In a level, how far it may fall from an edge. The default is 0."}
      footing: {$ref: "#/definitions/gap", description: "In a level, the radius that needs floor at an edge. The default is `radius`."}
      jump:
        description: In a level, its longest and highest jump. By default it has none.
        type: object
        additionalProperties: false
        required: [height, distance]
        properties:
          height: {$ref: "#/definitions/size", description: How far its feet rise.}
          distance: {$ref: "#/definitions/gap", description: How far it carries on level ground.}
  tolerance: {$ref: "#/definitions/gap", description: "How far bodies may pass into each other, or a wall. The default is 0.001."}
  anchor_gap: {$ref: "#/definitions/gap", description: How far an object may be from what it is anchored to. The default is 0.02.}
  route:
    description: A width that routes need beyond the agent's own, except for short stretches.
    type: object
    additionalProperties: false
    required: [width]
    properties:
      width: {$ref: "#/definitions/size"}
      pinch: {$ref: "#/definitions/gap", description: The longest stretch that may be narrower. The default is 0.}
  door_width: {$ref: "#/definitions/gap", description: The least width of every door.}
  turning: {$ref: "#/definitions/gap", description: The diameter of the free circle that each room needs where a route ends.}
  stairs:
    type: object
    additionalProperties: false
    properties:
      usable: {type: boolean, description: Whether the agent can take stairs at all. The default is true.}
      width: {$ref: "#/definitions/gap", description: The least width. It is never less than the agent's.}
      rise: {$ref: "#/definitions/gap", description: The highest step. The default is the agent's `step`.}
      slope: {$ref: "#/definitions/slope", description: The default is 45.}
      headroom: {$ref: "#/definitions/gap", description: It is never less than the agent's height.}
  ramps:
    type: object
    additionalProperties: false
    properties:
      width: {$ref: "#/definitions/gap", description: The least width. It is never less than the agent's.}
      rise: {$ref: "#/definitions/gap", description: The most that one run may climb.}
      slope: {$ref: "#/definitions/slope", description: The default is 20.}
      headroom: {$ref: "#/definitions/gap", description: It is never less than the agent's height.}
definitions:
  slope: {title: an angle in degrees, type: number, minimum: 0, maximum: 90}
