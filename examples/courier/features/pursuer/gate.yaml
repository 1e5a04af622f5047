kind: gate
variants:
  round-a-wall-and-back:
    package: trial.mir
    steps: 900
    script: [{input: enter, at: 30, hold: 1, name: enter}]
    axis: {shifts: {enter: [0, 20]}}
    fields: [scene, steps, ended, catches, is_home]
    invariants: steps < 2 or steps > 30 or is_home
    terminal: catches == 1 and is_home
    outcome: steps
