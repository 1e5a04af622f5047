title: MagicEngine provenance of a file from a vault
description: Where the file beside it came from, and on what terms.
required: [version, name, licence, origin, sha256]
properties:
  licence: {$ref: "#/definitions/text", description: An SPDX expression.}
  origin: {$ref: "#/definitions/text", description: Where it came from.}
  author: {$ref: "#/definitions/text"}
  sha256: {title: 64 hexadecimal digits, type: string, pattern: "^[0-9a-f]{64}$", description: Of the file as it was written.}
  changes: {$ref: "#/definitions/texts", description: How it differs from the original.}
