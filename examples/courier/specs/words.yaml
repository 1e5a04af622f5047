kind: texts
languages: [en, nl]
texts:
  title: Courier
  goal: {en: Gather the letters and post them. Mind the geese., nl: Verzamel de brieven en post ze. Pas op de ganzen.}
  keys: {en: "W A S D to run, Space to jump, drag to look", nl: "W A S D om te rennen, spatie om te springen, sleep om te kijken"}
  play: {en: Play, nl: Spelen}
  language: {en: Nederlands, nl: English}
  best: {en: "Best time {best:time}", nl: "Beste tijd {best:time}"}
  find: {en: Find every letter, nl: Zoek alle brieven}
  post: {en: Now run to the postbox!, nl: Ren nu naar de brievenbus!}
  posted: {en: Posted!, nl: Gepost!}
  paused: {en: Paused, nl: Pauze}
  resume: {en: Resume, nl: Verder}
  quit: {en: Back to the title, nl: Naar het begin}
  done: {en: All delivered, nl: Alles bezorgd}
  record: {en: A new record!, nl: Een nieuw record!}
