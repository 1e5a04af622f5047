title: MagicEngine texts
description: What a game says, in each of its languages.
required: [languages, texts]
properties:
  languages:
    description: As BCP 47 tags. The first is shown to a player whose own is not here.
    title: "a list of up to 64 languages, such as [en, de, zh-Hans]"
    type: array
    minItems: 1
    maxItems: 64
    uniqueItems: true
    items: {title: "a language such as `en`, `pt-BR` or `zh-Hans`", type: string, pattern: '^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,4}){0,2}$'}
  fonts:
    description: By language, a font file in place of each node's own. A path starts at this file's folder.
    type: object
    additionalProperties: {title: the path of a font, type: string, minLength: 1}
  texts:
    description: By key, the text in each language, or one text for them all.
    type: object
    additionalProperties:
      title: a text, or one for each language
      type: [object, string, number]
      additionalProperties: {title: "a text (in quotes, if it has a comma or a `{`)", type: [string, number]}
