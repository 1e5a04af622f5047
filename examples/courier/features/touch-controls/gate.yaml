kind: gate
variants:
  two-thumbs:
    package: trial.mir
    steps: 120
    script:
      - {screen: [844, 390], safe: [47, 0, 47, 21], touch: true}
      - {pointer: [0.2, 0.8], to: [0.35, 0.8], at: 5, hold: 70}
      - {pointer: [0.85, 0.75], finger: 1, at: 50, hold: 3, name: tap}
    axis: {shifts: {tap: [0, 10]}}
    fields: [scene, steps, ended, jumps, run]
    invariants: 0 <= run <= steps
    terminal: jumps == 1 and run > 0
    outcome: run
