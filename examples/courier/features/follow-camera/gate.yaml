kind: gate
variants:
  past-a-wall:
    package: trial.mir
    steps: 400
    script: [{input: go, at: 30, hold: 90, name: go}]
    axis: {shifts: {go.hold: [0, 30]}}
    fields: [scene, steps, ended, behind, aside, walked]
    invariants:
      - walked > 1 or behind < 3  # It is on this side of the wall.
      - aside < 2
    terminal: behind > 7 and aside < 1 and steps > 200
    outcome: walked
