title: MagicEngine level
description: "Real triangles, and what an agent must be able to do on them. Y is up, and lengths are in metres."
required: [geometry]
properties:
  geometry: {$ref: "#/definitions/globs", description: "Models or scenes, which stand in one world space."}
  ignore: {$ref: "#/definitions/texts", description: Globs of the names of nodes that are not solid.}
  rules:
    title: a name, rules in place, or a list of those
    description: Who must get about. The default is `adult`.
    type: [string, number, object, array]
    minItems: 1
    items: {title: a name or rules in place, type: [string, number, object]}
  points:
    description: Places that pathways, gates, the entry and the exits name.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        description: {$ref: "#/definitions/text"}
        node: {$ref: "#/definitions/text", description: "A glob of node names, which gives a point for each match."}
        at: {$ref: "#/definitions/point3", description: In place of `node`.}
        tolerance: {$ref: "#/definitions/gap", description: How far from it the agent may stand. The default is the agent's radius.}
  entry: {$ref: "#/definitions/text", description: The point where the agent starts.}
  exits: {$ref: "#/definitions/texts", description: "Points that end the level. With none, the agent must be able to return to the entry."}
  gates:
    description: Nodes that are solid until some points have been reached from the entry.
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [node, needs]
      properties:
        description: {$ref: "#/definitions/text"}
        node: {$ref: "#/definitions/text", description: A glob of node names.}
        needs: {$ref: "#/definitions/texts"}
  sealed: {type: boolean, description: Whether it is a fault that the agent can leave the geometry.}
  pathways:
    description: Routes that must be open, between points.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [from, to]
      properties:
        from: {$ref: "#/definitions/text"}
        to: {$ref: "#/definitions/text"}
        agents: {$ref: "#/definitions/agents"}
  waivers:
    description: Faults that are accepted.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [rule, subject, reason, approver]
      properties:
        rule: {$ref: "#/definitions/text", description: "A rule's code, such as level/trap."}
        subject: {$ref: "#/definitions/texts", description: "A point, a node, or the two ends of a route."}
        agents: {$ref: "#/definitions/agents"}
        ceiling:
          description: The worst figure that is accepted.
          type: object
          additionalProperties: false
          properties:
            width: {$ref: "#/definitions/length"}
        reason: {$ref: "#/definitions/text"}
        approver: {$ref: "#/definitions/text"}
        expires: {$ref: "#/definitions/date", description: The last day on which it holds.}
definitions:
  number: {title: a finite number, type: number, minimum: -1000000, maximum: 1000000}
  point3: {title: "a point, [x, y, z]", type: array, minItems: 3, maxItems: 3, items: {$ref: "#/definitions/number"}}
  agents: {$ref: "#/definitions/texts", description: The names of the rules that it is judged for. The default is all.}
