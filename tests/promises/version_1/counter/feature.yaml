kind: feature
description: Counts presses.
scene: counter.mir
takes: {worth: What each press adds.}
gives: {tap: The input to press., total: The sum so far.}
budget: {tri: 0, size: 100KB}
gate: gate.yaml
