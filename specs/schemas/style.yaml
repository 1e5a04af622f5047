title: MagicEngine style
description: How a game's frames should look. `me style measure` writes the figures, and `me style check` holds frames to them.
required: [palette]
properties:
  palette:
    description: By colour, the part of the reference pictures that is nearest to it. Only the proportions matter.
    title: 'a mapping of 1 to 64 colours to parts, such as {"#e8d9b5": 0.6}'
    type: object
    minProperties: 1
    maxProperties: 64
    additionalProperties: {title: a part over 0 and up to 1, type: number, exclusiveMinimum: 0, maximum: 1}
  off_palette: {$ref: "#/definitions/style_range", description: The part of a frame whose colours are far from the palette.}
  unused_palette: {$ref: "#/definitions/style_range", description: The part of the palette that a frame does not show.}
  contrast: {$ref: "#/definitions/style_range", description: "How far lightness varies: 0 for one tone, and 1 for half black and half white."}
  roughness: {$ref: "#/definitions/style_range", description: "How much fine grain there is: 0 for flat or smooth shading."}
  hardness: {$ref: "#/definitions/style_range", description: "How abrupt the edges are: 0 for blurred, and 1 for a step."}
  tolerance:
    description: By measure, how far outside its range a frame may be.
    type: object
    additionalProperties: false
    properties:
      off_palette: {$ref: "#/definitions/style_tolerance"}
      unused_palette: {$ref: "#/definitions/style_tolerance"}
      contrast: {$ref: "#/definitions/style_tolerance"}
      roughness: {$ref: "#/definitions/style_tolerance"}
      hardness: {$ref: "#/definitions/style_tolerance"}
  advisory:
    description: The measures that only warn. The others refuse.
    title: a list of measures
    type: array
    items: {enum: [off_palette, unused_palette, contrast, roughness, hardness]}
  scenes: {$ref: "#/definitions/globs", description: The scenes that are held to this style.}
  views:
    description: By name, the frames of each scene that are judged. The default is one, from the scene's camera.
    title: a mapping of 1 to 16 names to views
    type: object
    minProperties: 1
    maxProperties: 16
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        side: {enum: [front, back, left, right, top, bottom, corner], description: Show all of the scene from this side.}
        position: {$ref: "#/definitions/style_point", description: Where the camera stands.}
        look_at: {$ref: "#/definitions/style_point", description: What it looks at.}
        fov: {title: an angle from 1 to 179 degrees, type: number, minimum: 1, maximum: 179, description: The vertical field of view.}
        time: {title: 0 to 60 seconds, type: number, minimum: 0, maximum: 60, description: "How long the scene has played, with no input. The default is 0.5."}
  references: {$ref: "#/definitions/texts", description: "What it was measured from, as paths from the project's root. Only a vision model is shown them."}
definitions:
  style_range:
    title: the least and the most, from 0 to 1, such as [0.2, 0.35]
    type: array
    minItems: 2
    maxItems: 2
    items: {title: a number from 0 to 1, type: number, minimum: 0, maximum: 1}
  style_tolerance: {title: a number from 0.001 to 1, type: number, minimum: 0.001, maximum: 1}
  style_point:
    title: three lengths in metres, such as [0, 1.6, 5]
    type: array
    minItems: 3
    maxItems: 3
    items: {type: number, minimum: -1000000, maximum: 1000000}
