title: MagicEngine budget
description: Limits split among a tree of accounts, which may borrow from each other.
properties:
  extends: {$ref: "#/definitions/extends"}
  limits: {$ref: "#/definitions/resources", description: A contract's `total` supplies any that are left out.}
  headroom: {$ref: "#/definitions/headroom"}
  defaults:
    description: For accounts that do not say.
    type: object
    additionalProperties: false
    properties:
      borrow: {$ref: "#/definitions/borrow"}
      lend: {$ref: "#/definitions/lend"}
  use: {$ref: "#/definitions/use"}
  content: {$ref: "#/definitions/globs"}
  count: {$ref: "#/definitions/placed"}
  options: {$ref: "#/definitions/options"}
  accounts: {$ref: "#/definitions/accounts"}
  waivers: {$ref: "#/definitions/waivers"}
definitions:
  accounts:
    type: object
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      properties:
        description: {$ref: "#/definitions/text"}
        limits: {$ref: "#/definitions/resources"}
        share: {$ref: "#/definitions/percentages", description: "Of the nearest limit above, where `limits` gives none."}
        borrow: {$ref: "#/definitions/borrow"}
        lend: {$ref: "#/definitions/lend"}
        priority: {type: integer, description: "Siblings lend lowest first. The default is 0."}
        use: {$ref: "#/definitions/use"}
        content: {$ref: "#/definitions/globs"}
        count: {$ref: "#/definitions/placed"}
        options: {$ref: "#/definitions/options"}
        accounts: {$ref: "#/definitions/accounts"}
  options:
    description: The account takes exactly one.
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      properties:
        description: {$ref: "#/definitions/text"}
        use: {$ref: "#/definitions/use"}
        content: {$ref: "#/definitions/globs"}
        loss: {type: integer, minimum: 0, maximum: 1000000000, description: The quality given up. The default is 0.}
        needs: {$ref: "#/definitions/texts", description: Capabilities that the target must have.}
        requires: {$ref: "#/definitions/texts", description: "Other choices that must be taken, as `path=option`."}
        excludes: {$ref: "#/definitions/texts", description: "Other choices that must not be taken, as `path=option`."}
  use: {$ref: "#/definitions/resources", description: A stated cost.}
  placed: {$ref: "#/definitions/count", description: "How often the content is placed. It multiplies measured `tri` and `draw`."}
  borrow: {$ref: "#/definitions/allowance", description: How far it may pass its limit. The default is 0.}
  lend: {$ref: "#/definitions/allowance", description: How much of its limit others may use. The default is 100%.}
  allowance:
    title: "0, a percentage, or a mapping such as {tri: 2k, tex: 10%}"
    anyOf:
      - $ref: "#/definitions/percent"
      - $ref: "#/definitions/allowance_by_resource"
