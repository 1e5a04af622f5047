title: MagicEngine gate
description: Game logic that `me gate` runs over an axis, and what must be true of each run.
required: [variants]
properties:
  variants:
    description: The rows of the matrix, by name. Each has one of `python`, `command` and `package`.
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/definitions/plain_name"}
    additionalProperties: {$ref: "#/definitions/variant"}
definitions:
  variant:
    type: object
    additionalProperties: false
    required: [axis, fields, invariants, terminal]
    properties:
      description: {$ref: "#/definitions/text"}
      python:
        title: a file and a function, such as `games/deck.py:play`
        description: It is called with the point, and returns the snapshot.
        type: string
        pattern: '^.+\.py:[^:/\\. ]+$'
      command:
        title: a list of arguments, such as `[node, games/deck.js]`
        description: It reads the point on standard input, and prints the snapshot. No shell is involved.
        type: array
        minItems: 1
        items: {title: text, type: [string, number, boolean]}
      package: {$ref: "#/definitions/text", description: "A built package, or a scene, game or project to build first."}
      target: {$ref: "#/definitions/text", description: The device to build `package` for. The default is tier0.}
      scene: {$ref: "#/definitions/text", description: The scene to start in. The default is the package's entry.}
      script:
        description: What is pressed while `package` plays.
        title: a list of presses, or the file that holds one
        anyOf:
          - {type: string, minLength: 1}
          - {type: array, items: {$ref: "#/definitions/press"}}
      steps: {type: integer, minimum: 1, maximum: 1000000, description: "The most steps that `package` plays. The default is 3600, a minute."}
      axis: {$ref: "#/definitions/axis"}
      fields: {$ref: "#/definitions/some_texts", description: "The snapshot's keys: all of them, and no others."}
      invariants: {$ref: "#/definitions/expressions", description: True of every snapshot.}
      terminal: {$ref: "#/definitions/expression", description: True of a run that has reached its end.}
      outcome: {$ref: "#/definitions/expressions", description: What tells two runs apart. The default is the whole snapshot.}
      timeout: {title: a number of seconds, type: number, exclusiveMinimum: 0, maximum: 3600, description: For each run. The default is 30.}
  axis:
    description: The points to run. It has `seeds` or `shifts`.
    type: object
    additionalProperties: false
    properties:
      seeds:
        description: How many seeds, counted from 0, or which.
        title: a number of seeds, or a list of seeds
        anyOf:
          - {type: integer, minimum: 1}
          - {type: array, minItems: 1, items: {$ref: "#/definitions/seed"}}
      shifts:
        description: For each name, the steps by which it comes late. Every combination is a point.
        type: object
        minProperties: 1
        propertyNames: {title: "a name with no `=`, `,` or space in it", pattern: '^[^=,\s]+$'}
        additionalProperties: {type: array, minItems: 1, items: {type: integer, minimum: -1000000, maximum: 1000000}}
      seed: {$ref: "#/definitions/seed", description: "With `shifts`, the seed of every point. The default is 0."}
      sweep:
        description: The amplitudes that `--sweep` tries, besides the axis's own. The default doubles up to 32.
        type: array
        minItems: 1
        maxItems: 32
        items: {type: integer, minimum: 0, maximum: 1024}
  press:
    type: object
    additionalProperties: false
    properties:
      input: {$ref: "#/definitions/text", description: The id of a `logic.input` node.}
      axis: {$ref: "#/definitions/text", description: The id of a `logic.axis` node.}
      stick: {enum: [left, right], description: A stick of a gamepad.}
      value: {type: [array, number], description: "Of an axis or a stick, `[x, y]`. Of a reply, a whole number."}
      pointer: {type: array, description: "Where a finger is down, as `[x, y]` from 0 to 1."}
      hover: {type: array, description: Where the mouse is.}
      finger: {type: integer, minimum: 0, maximum: 3, description: Which finger. The default is 0.}
      to: {type: [array, number], description: Where it has moved to by its last step.}
      screen: {type: array, description: "The screen's `[width, height]`."}
      safe: {type: array, description: "What a notch takes from the screen's `[left, top, right, bottom]`."}
      touch: {type: boolean, description: Whether the screen is a touch screen.}
      language: {type: string, description: "The player's language, such as `zh-TW`."}
      reply: {$ref: "#/definitions/text", description: The id of a `logic.service` node.}
      ok: {type: boolean, description: Whether that reply is a success. The default is true.}
      after: {type: integer, minimum: 1, description: "Answers every request, so many steps later."}
      save: {type: object, description: What saved variables start as.}
      version: {type: integer, minimum: 1, description: The version of that save.}
      at: {type: integer, minimum: 0, description: "The step on which it goes down, counted from 0."}
      hold: {type: integer, minimum: 1, description: How many steps it stays down.}
      name: {$ref: "#/definitions/text", description: "The shift `NAME` moves it, and `NAME.hold` lengthens it."}
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  some_texts: {title: "text, or a list of texts", type: [array, string, number], minLength: 1, minItems: 1, items: {$ref: "#/definitions/text"}}
  expression: {title: "an expression, such as `lives >= 0`", type: string, minLength: 1}
  expressions:
    title: an expression, or a list of expressions
    type: [array, string]
    minLength: 1
    minItems: 1
    items: {$ref: "#/definitions/expression"}
