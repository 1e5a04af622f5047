title: MagicEngine sidecar of a file for the vault
description: What `me vault add` should know of the file beside it.
implied: true
properties:
  source: {$ref: "#/definitions/text", description: Where it came from.}
  tags: {$ref: "#/definitions/texts"}
  licence: {$ref: "#/definitions/text", description: An SPDX expression.}
  author: {$ref: "#/definitions/text", description: Whom the credits name.}
  unit: {enum: [m, cm, mm, in, ft], description: What one unit of a model is.}
  up: {enum: [x, y, z], description: The axis that points up in a model.}
  pivot: {enum: [base, keep], description: "Where a model's origin goes. The default is `base`."}
  winding: {enum: [mend, keep], description: "Whether faces that point inward are turned over. The default is `mend`."}
  properties: {type: object, description: "Anything else, such as which way it faces. It is stored as it is."}
