title: MagicEngine recipe
description: What a model was asked in one run of `me generate`, and the replies that were accepted.
required: [version, hash, intent, exchanges]
properties:
  hash: {$ref: "#/definitions/hash"}
  intent: {type: string}
  exchanges: {type: array, minItems: 1, items: {$ref: "#/definitions/exchange"}}
definitions:
  lines: {title: a list of lines, type: array, items: {type: string}}
  hash: {title: "`sha256:` and 64 hexadecimal digits", type: string, pattern: "^sha256:[0-9a-f]{64}$"}
  exchange:
    type: object
    additionalProperties: false
    required: [request_hash, response_hash, request, response]
    properties:
      request_hash: {$ref: "#/definitions/hash"}
      response_hash: {$ref: "#/definitions/hash"}
      request:
        type: object
        additionalProperties: false
        required: [model, seed, role, under, left, max_tokens, messages, schema]
        properties:
          model: {type: string}
          seed: {type: integer, minimum: 0}
          role: {enum: [planner, builder, layout, grammar, material, behaviour, sound]}
          under: {type: [string, "null"], description: The node that the reply's nodes stand in.}
          left: {type: object, additionalProperties: {type: integer, minimum: 0}, description: What there was to spend.}
          max_tokens: {type: integer, minimum: 1}
          messages:
            type: array
            minItems: 1
            items:
              type: object
              additionalProperties: false
              required: [role, text]
              properties:
                role: {enum: [system, user, assistant]}
                text: {$ref: "#/definitions/lines"}
          schema: {type: string, description: "The JSON Schema that the reply was asked to fit, as JSON."}
          files:
            description: The files that the reply may fill, from the scene's folder.
            type: object
            additionalProperties: false
            properties: {layout: {type: string}, grammar: {type: string}, scene: {type: string}, script: {type: string}}
      copies:
        description: By node and attribute, the copy that each `vault:NAME` of the response became.
        type: object
        additionalProperties: {type: object, additionalProperties: {type: string}}
      response: {$ref: "#/definitions/lines"}
