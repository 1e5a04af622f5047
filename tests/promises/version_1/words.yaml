kind: texts
version: 1
languages: [en, nl]
texts:
  title: Yard
  play: {en: Play, nl: Spelen}
