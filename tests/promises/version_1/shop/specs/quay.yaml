kind: grammar
version: 1
size: [12, [8, 8]]
agent: {radius: 0.3}
budget: {tri: 1k}
requires: {sail: {tags: [cloth], size: [1, 2, 0.1]}}
start: quay
rules:
  quay: {ground: "#8899aa", rows: [{size: 3, place: [{piece: sail, at: back, count: 3, clear: 1}]}, {entry: true}]}
