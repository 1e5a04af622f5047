kind: gate
variants:
  courier:
    package: specs/game.yaml
    script: scripts/win.yaml
    steps: 6000
    axis:
      shifts: {last: [0, 30]}  # The last run to the postbox, on time and half a second late.
    fields: [scene, steps, ended, language, delivered, seconds, best]
    invariants:
      - 0 <= delivered <= 23
      - best == 0 or best == seconds
    terminal: scene == "scenes/result"
    outcome: best
