title: MagicEngine lock
description: The options that one budget takes.
required: [version, entries]
properties:
  entries:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [choices]
      properties:
        contract: {type: [string, "null"]}
        target: {type: [string, "null"]}
        level: {type: [string, "null"]}
        choices: {type: object, additionalProperties: {$ref: "#/definitions/text"}}
