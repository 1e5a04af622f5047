title: MagicEngine manifest of frozen files
description: The hash and version of each frozen file.
required: [version, files]
properties:
  files:
    type: object
    propertyNames: {title: a path from the repository's root, pattern: '^(?!/)(?!(.*/)?\.\.?(/|$))[^\x00]+$'}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [sha256, version]
      properties:
        sha256: {title: 64 hexadecimal digits, type: [string, "null"], pattern: "^[0-9a-f]{64}$"}
        version: {type: integer, minimum: 1}
