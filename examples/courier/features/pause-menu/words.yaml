kind: texts
languages: [en, nl]
texts:
  paused: {en: Paused, nl: Pauze}
  resume: {en: Resume, nl: Verder}
  quit: {en: Back to the title, nl: Naar het begin}
