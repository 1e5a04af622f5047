title: MagicEngine grammar
description: "What a kind of place is made of. `me grow` runs it. Lengths are in metres, and Y is up."
required: [size, start, rules]
properties:
  extends: {$ref: "#/definitions/extends"}
  size: {$ref: "#/definitions/extent", description: The width and depth of the whole site.}
  start: {$ref: "#/definitions/rule", description: The rule that fills the site.}
  rules:
    description: Rules by name. Each fills a rectangular plot that has a front.
    type: object
    additionalProperties: {$ref: "#/definitions/rule"}
  requires:
    description: The kinds of piece that rules name, and how to find each in the vault.
    type: object
    additionalProperties: {$ref: "#/definitions/requirement"}
  agent:
    title: the name of layout rules, or an agent
    description: Who must reach every door. The default is `adult`.
    type: [string, object]
  budget: {$ref: "#/definitions/resources", description: What all that is grown may cost.}
  contract: {$ref: "#/definitions/text", description: "A contract that the scene must meet, besides those that cover its file."}
  soundscape: {$ref: "#/definitions/text", description: The name of the soundscape that plays there.}
  style: {$ref: "#/definitions/text", description: "A style that the scene's frames must meet."}
  sealed: {type: boolean, description: Whether invisible walls stand round the site. The default is true.}
  scenes:
    description: "Scenes that are placed at the origin, by the id of each placement: a sky, a camera, controls."
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [scene]
      properties:
        scene: {$ref: "#/definitions/scene"}
        with: {$ref: "#/definitions/arguments"}
definitions:
  scene: {type: string, minLength: 1, description: "A MIR file, from the project's root."}
  arguments:
    description: For the scene's parameters. A word is the id of a node.
    type: object
    additionalProperties:
      title: a word, a number, true, false, or a list of numbers
      type: [string, number, boolean, array]
      minimum: -1000000000
      maximum: 1000000000
      items: {type: number, minimum: -1000000000, maximum: 1000000000}
  distance:
    title: "a length from 0.1 to 2000, or a range such as [4, 8]"
    type: [number, array]
    minimum: 0.1
    maximum: 2000
    minItems: 2
    maxItems: 2
    items: {type: number, minimum: 0.1, maximum: 2000}
  amount:
    title: "a number from 0 to 2000, or a range such as [0, 2]"
    type: [number, array]
    minimum: 0
    maximum: 2000
    minItems: 2
    maxItems: 2
    items: {type: number, minimum: 0, maximum: 2000}
  how_many:
    title: "a whole number up to 10000, or a range such as [1, 3]"
    type: [integer, array]
    minimum: 0
    maximum: 10000
    minItems: 2
    maxItems: 2
    items: {type: integer, minimum: 0, maximum: 10000}
  metres: {title: a length from 0 to 2000, type: number, minimum: 0, maximum: 2000}
  chance: {title: a share from 0 to 1, type: number, minimum: 0, maximum: 1}
  extent: {title: "[width, depth]", type: array, minItems: 2, maxItems: 2, items: {$ref: "#/definitions/distance"}}
  box: {title: "[width, height, depth]", type: array, minItems: 3, maxItems: 3, items: {$ref: "#/definitions/metres"}}
  side: {enum: [front, right, back, left]}
  sides: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/definitions/side"}}
  piece: {type: string, minLength: 1, description: A name under `requires`.}
  rule_list: {type: array, minItems: 1, items: {$ref: "#/definitions/rule"}}
  requirement:
    title: a list of tags, or a mapping
    type: [array, object]
    minItems: 1
    items: {$ref: "#/definitions/text"}
    additionalProperties: false
    properties:
      tags: {$ref: "#/definitions/texts", description: A piece has all of these.}
      without: {$ref: "#/definitions/texts", description: A piece has none of these tags.}
      names: {$ref: "#/definitions/texts", description: "Globs, of which one matches a piece's name."}
      scene: {$ref: "#/definitions/scene", description: A scene to place in place of a model. It needs a `size`.}
      with: {$ref: "#/definitions/arguments"}
      scale: {type: number, minimum: 0.001, maximum: 1000, description: For a kit that is made to another scale.}
      size: {$ref: "#/definitions/box", description: "The box round its origin that it is fitted by, without its trim."}
      solid:
        title: "false, or [width, height, depth]"
        description: The box round its origin that stops a character.
        anyOf: [{const: false}, {$ref: "#/definitions/box"}]
      facing: {enum: [+z, +x, -z, -x], description: The way that its front points. The default is +z.}
      top: {$ref: "#/definitions/metres", description: The height at which things stand on it.}
      set: {$ref: "#/definitions/text", description: A building takes all its pieces from one set.}
  rule:
    title: a rule's name, or a rule
    type: [string, object]
    minLength: 1
    additionalProperties: false
    properties:
      description: {$ref: "#/definitions/text"}
      size: {$ref: "#/definitions/distance", description: "Of a row, a column, or a landmark's frontage."}
      share: {$ref: "#/definitions/distance", description: "Of what is left, for a row, a column or a room. The default is 1."}
      weight: {type: number, exclusiveMinimum: 0, maximum: 1000000, description: How often `choose` takes it. The default is 1.}
      within: {$ref: "#/definitions/metres", description: A zone's radius from the middle of the site.}
      from: {$ref: "#/definitions/texts", description: The rooms that a room's door may open from.}
      min:
        title: "[width, depth]"
        description: The smallest plot that it fits.
        type: array
        minItems: 2
        maxItems: 2
        items: {$ref: "#/definitions/metres"}
      face: {$ref: "#/definitions/side", description: The side that becomes the front.}
      max: {$ref: "#/definitions/extent", description: "It uses no more of the plot than this, at the middle of the front."}
      inset: {$ref: "#/definitions/amount", description: A margin that is left on every side.}
      ground: {type: string, minLength: 1, description: "A colour such as \"#7fb854\", or a piece to tile with."}
      keep_clear: {type: boolean, description: Whether the rules around it may place nothing here.}
      fence:
        description: A wall along the plot's edges.
        type: object
        additionalProperties: false
        required: [piece]
        properties:
          piece: {$ref: "#/definitions/piece"}
          sides: {$ref: "#/definitions/sides", description: The default is all four.}
          gate: {$ref: "#/definitions/piece", description: "A panel with a way through it, for the first of `sides`."}
          gap: {$ref: "#/definitions/distance", description: "In place of `gate`, an opening of this width."}
      entry:
        title: true, or a scene to place there
        description: The agent starts near the middle of this plot.
        type: [boolean, object]
        additionalProperties: false
        required: [id, scene]
        properties:
          id: {type: string, description: The id of the placement.}
          scene: {$ref: "#/definitions/scene"}
          with: {$ref: "#/definitions/arguments"}
      place: {type: array, description: Props and furniture., items: {$ref: "#/definitions/prop"}}
      rule: {$ref: "#/definitions/rule", description: The rule to go on with.}
      rows: {$ref: "#/definitions/rule_list", description: Strips from back to front.}
      columns: {$ref: "#/definitions/rule_list", description: Strips from left to right.}
      choose: {$ref: "#/definitions/rule_list", description: "One of those that fit, at random."}
      zones: {$ref: "#/definitions/rule_list", description: "The first that fits, and whose `within` holds the plot's middle."}
      streets:
        description: Streets cut the plot until every block is small enough.
        type: object
        additionalProperties: false
        required: [widths, block, street, blocks]
        properties:
          widths:
            description: "Of the first street, of those that lead off it, and so on. The last goes for the rest."
            type: array
            minItems: 1
            items: {$ref: "#/definitions/distance"}
          block:
            title: "[shortest, longest]"
            description: The sides of a block.
            type: array
            minItems: 2
            maxItems: 2
            items: {type: number, minimum: 1, maximum: 2000}
          street: {$ref: "#/definitions/rule", description: A street runs from its plot's left to its right.}
          blocks: {$ref: "#/definitions/rule"}
      lots:
        description: Lots side by side along the plot's edges.
        type: object
        additionalProperties: false
        required: [frontage, lot]
        properties:
          frontage: {$ref: "#/definitions/distance"}
          depth: {$ref: "#/definitions/distance", description: The default is all that there is.}
          sides: {$ref: "#/definitions/sides", description: The default is the front.}
          facing: {enum: [out, in], description: "`in` makes a courtyard. The default is `out`."}
          gap: {$ref: "#/definitions/amount", description: Between lots.}
          density: {$ref: "#/definitions/chance", description: The share of lots that are built on. The default is 1.}
          lot: {$ref: "#/definitions/rule"}
          landmarks: {$ref: "#/definitions/rule_list", description: Each takes one lot.}
          empty: {$ref: "#/definitions/rule", description: For lots that are not built on.}
          rest: {$ref: "#/definitions/rule", description: For what the lots leave in the middle.}
      building:
        description: Walls round the plot, with a door at the front.
        type: object
        additionalProperties: false
        required: [wall]
        properties:
          wall: {$ref: "#/definitions/piece"}
          door: {$ref: "#/definitions/piece"}
          window: {$ref: "#/definitions/piece"}
          windows: {$ref: "#/definitions/chance", description: The share of bays that have windows. The default is 0.7.}
          front: {$ref: "#/definitions/piece", description: "For the front of the ground floor, such as a shop's."}
          upper: {$ref: "#/definitions/piece", description: For the front above the ground floor.}
          roof: {$ref: "#/definitions/piece"}
          storeys:
            title: "a whole number from 1 to 100, or a range such as [1, 3]"
            type: [integer, array]
            minimum: 1
            maximum: 100
            minItems: 2
            maxItems: 2
            items: {type: integer, minimum: 1, maximum: 100}
          rooms: {$ref: "#/definitions/rule_list", description: The ground floor's. The door opens into the first.}
          partition: {$ref: "#/definitions/piece", description: For walls between rooms. The default is `wall`.}
          doorway: {$ref: "#/definitions/piece", description: For the ways between rooms. The default is `door`.}
  prop:
    type: object
    additionalProperties: false
    required: [piece]
    properties:
      piece: {$ref: "#/definitions/piece"}
      at:
        description: "Where in the plot, or under `with`, where by the other piece."
        enum: [anywhere, centre, wall, corner, door, front, right, back, left, around, top, under]
      count: {$ref: "#/definitions/how_many", description: The least must be placed. The default is 1.}
      density: {$ref: "#/definitions/amount", description: "In place of `count`: how many are tried in 100 square metres."}
      every: {$ref: "#/definitions/distance", description: "In place of `count`: one every so many metres along an edge."}
      gap: {$ref: "#/definitions/amount", description: "From the plot's edge, or from the other piece."}
      clear: {$ref: "#/definitions/metres", description: "Kept free in front of it. The agent must be able to get there."}
      y: {$ref: "#/definitions/metres", description: "The height at which it hangs, as a picture does."}
      turn:
        title: "degrees, a range of them, or `any`"
        anyOf:
          - {const: any}
          - {type: number, minimum: -360, maximum: 360}
          - {type: array, minItems: 2, maxItems: 2, items: {type: number, minimum: -360, maximum: 360}}
      scale: {$ref: "#/definitions/distance", description: Multiplies its size.}
      with: {type: array, description: What stands by it., items: {$ref: "#/definitions/prop"}}
