title: MagicEngine contract
description: What content may cost.
properties:
  extends: {$ref: "#/definitions/extends"}
  targets: {$ref: "#/definitions/texts", description: The devices to check for.}
  content: {$ref: "#/definitions/globs", description: "The files to check. Without any, the contract is a preset."}
  discover:
    $ref: "#/definitions/globs"
    description: Where to look for content of any format. Each scene that no other scene uses is a level.
  exclude: {$ref: "#/definitions/globs", description: Files to leave out.}
  size_only: {$ref: "#/definitions/globs", description: Files that are accepted as costing only their size.}
  levels:
    description: Sets of files that are loaded one at a time.
    type: object
    additionalProperties: {$ref: "#/definitions/globs"}
  each: {$ref: "#/definitions/each"}
  total: {$ref: "#/definitions/total"}
  growth: {$ref: "#/definitions/growth"}
  fps: {$ref: "#/definitions/fps"}
  headroom: {$ref: "#/definitions/headroom"}
  mipmaps: {$ref: "#/definitions/mipmaps"}
  textures_as: {$ref: "#/definitions/textures_as"}
  imports_for: {enum: [android, ios, desktop, console, web], description: "Whose import settings in Unity or Cocos Creator apply, if no target says."}
  counts_unused: {type: boolean, description: "Whether a glTF file's undrawn meshes and materials count, and all its nodes as `static_nodes`."}
  counts_disabled: {type: boolean, description: "Whether a Unity prefab's inactive objects and disabled renderers count as drawn, as they do in VRChat."}
  merges_identical: {type: boolean, description: "Whether a later pipeline stores identical images, buffers and sounds once."}
  extensions:
    description: The glTF extensions that the game can load, and so that `me fit` may use.
    type: array
    items: {type: string, pattern: "^[A-Z0-9]+_[A-Za-z0-9_]+$"}
  package: {$ref: "#/definitions/built_package", description: "A folder or zip that an engine built. Its limits default to the target's."}
  budget: {$ref: "#/definitions/text", description: The budget that splits `total` into accounts.}
  unchecked: {$ref: "#/definitions/texts", description: "A vendor's rules that this contract cannot check."}
  waivers: {$ref: "#/definitions/waivers"}
  licences:
    description: The terms on which others' work may ship. With this key, content whose licence is unknown fails.
    type: object
    additionalProperties: false
    required: [allow]
    properties:
      allow: {$ref: "#/definitions/texts", description: "SPDX identifiers, such as CC0-1.0."}
      own: {$ref: "#/definitions/globs", description: "The project's own work, which needs no licence."}
  sounds:
    description: The role of each sound, and any limits that differ from the role's. The last entry that matches wins.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [content, role]
      properties:
        content: {$ref: "#/definitions/globs"}
        role: {$ref: "#/definitions/text", description: "one-shot, bed, ui, voice, music, or a `sound-role` of the project."}
        seconds: {$ref: "#/definitions/sound_seconds"}
        peak: {$ref: "#/definitions/sound_peak"}
        dc: {$ref: "#/definitions/sound_dc"}
        loop: {$ref: "#/definitions/sound_loop"}
        channels: {$ref: "#/definitions/sound_channels"}
        mono_loss: {$ref: "#/definitions/sound_mono_loss"}
        loudness: {$ref: "#/definitions/sound_loudness"}
        size: {$ref: "#/definitions/sound_size"}
  overrides:
    description: Changes for some files or targets. Later entries win, key by key.
    type: array
    items:
      type: object
      additionalProperties: false
      properties:
        content: {$ref: "#/definitions/globs"}
        targets: {$ref: "#/definitions/texts"}
        each: {$ref: "#/definitions/each"}
        total: {$ref: "#/definitions/total"}
        growth: {$ref: "#/definitions/growth"}
        fps: {$ref: "#/definitions/fps"}
        headroom: {$ref: "#/definitions/headroom"}
        mipmaps: {$ref: "#/definitions/mipmaps"}
        textures_as: {$ref: "#/definitions/textures_as"}
        protect: {type: boolean, description: "Whether `me fit` must leave these files, and all that they use, as they are."}
        weight: {type: number, exclusiveMinimum: 0, maximum: 1000, description: "How much a loss in these files matters to `me fit`. The default is 1."}
definitions:
  each: {$ref: "#/definitions/measures", description: Limits on every file on its own.}
  total: {$ref: "#/definitions/measures", description: Limits on all files together. What they share counts once.}
  growth:
    $ref: "#/definitions/growth_by_resource"
    description: "How much each total may rise since `--base`: an amount, or a percentage."
  fps: {type: number, exclusiveMinimum: 0, maximum: 1000000, description: Sets the limit on `ms`.}
  mipmaps: {type: boolean, description: "Whether a later pipeline makes mipmaps for images such as PNG and JPEG."}
  textures_as:
    $ref: "#/definitions/format_or_target"
    description: "What a later pipeline converts images such as PNG and JPEG to, where no import settings say."
