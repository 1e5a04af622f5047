kind: contract
content: assets/vault/*.glb
total: {tri: 100}
licences: {allow: [CC-BY-4.0], own: art/**}
