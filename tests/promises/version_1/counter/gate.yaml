kind: gate
variants:
  one-tap:
    package: trial.mir
    script: [{input: tap, at: 10, hold: 2, name: tap}]
    axis: {shifts: {tap: [0, 5]}}
    fields: [scene, steps, ended, total]
    invariants: total in [0, 5]
    terminal: total == 5
