kind: gate
variants:
  away-back-and-out:
    package: trial.mir
    steps: 120
    script:
      - {input: away, at: 10, hold: 1}
      - {input: pause__veil_2_resume, at: 40, hold: 2, name: back}
      - {input: pause__open, at: 70, hold: 2}
      - {input: pause__veil_3_leave, at: 90, hold: 2}
    axis: {shifts: {back: [0, 10]}}
    fields: [scene, steps, ended, language, played, visits]
    invariants: steps > 40 or played <= 10
    terminal: visits == 2 and 25 < played < 45
    outcome: played
