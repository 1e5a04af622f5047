title: MagicEngine feature
description: Reusable behaviour. Its folder holds a scene to place, the scripts and files of that scene, and a gate that plays it.
required: [scene, budget, gate]
properties:
  scene: {$ref: "#/definitions/text", description: "The scene that a game places, from this file's folder."}
  takes: {$ref: "#/definitions/feature_names", description: "By id, what each of the scene's parameters is for."}
  gives: {$ref: "#/definitions/feature_names", description: "By id, what a game may use. Each input, axis and kept variable must be here."}
  budget:
    description: The most that the scene costs by itself, on tier 0.
    title: a mapping of resources to limits
    type: object
    minProperties: 1
    additionalProperties: false
    properties:
      tri: {$ref: "#/definitions/count"}
      draw: {$ref: "#/definitions/count"}
      tex: {$ref: "#/definitions/bytes"}
      mem: {$ref: "#/definitions/bytes"}
      size: {$ref: "#/definitions/bytes"}
  gate: {$ref: "#/definitions/text", description: "A `kind: gate` that plays the scene, from this file's folder."}
definitions:
  feature_names:
    title: a mapping of ids to what they are for
    type: object
    additionalProperties: {$ref: "#/definitions/text"}
