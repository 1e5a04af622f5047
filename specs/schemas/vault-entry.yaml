title: MagicEngine record of a vault entry
description: What an entry is, what it costs, where it came from, and which stored files hold it.
required: [version, name, type, licence, origin, files]
properties:
  type: {enum: [model, material, sound, grammar, feature]}
  tags: {$ref: "#/definitions/texts"}
  licence: {$ref: "#/definitions/text", description: An SPDX expression.}
  origin: {$ref: "#/definitions/text", description: Where it came from.}
  author: {$ref: "#/definitions/text"}
  bounds:
    description: Opposite corners, in metres.
    type: array
    minItems: 2
    maxItems: 2
    items: {type: array, minItems: 3, maxItems: 3, items: {type: number}}
  cost: {$ref: "#/definitions/cost"}
  lods:
    description: Lighter versions, the heaviest first.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [file, error, cost]
      properties:
        file: {$ref: "#/definitions/stored"}
        error: {type: number, minimum: 0, maximum: 1}
        cost: {$ref: "#/definitions/cost"}
  collider: {enum: [box, hull, mesh], description: The shape of its collider.}
  clips: {$ref: "#/definitions/texts"}
  properties: {type: object, description: "What else its maker says of it, such as which way it faces."}
  settings: {type: object, additionalProperties: {type: string}, description: How it was normalised.}
  changes: {$ref: "#/definitions/texts", description: What the normaliser did.}
  files:
    description: By what each is for.
    type: object
    required: [main]
    additionalProperties: {$ref: "#/definitions/stored"}
  originals:
    description: The files as they were given, by their paths from the first one's folder.
    type: object
    additionalProperties: {$ref: "#/definitions/stored"}
definitions:
  stored: {title: a SHA-256 and a suffix, type: string, pattern: "^[0-9a-f]{64}(\\.[a-z0-9]{1,12})?$"}
  cost: {type: object, additionalProperties: {type: integer, minimum: 0}}
