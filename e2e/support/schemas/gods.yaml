# The schema of JanusGraph's Graph of the Gods.
properties:
  name: text
  age: int
  time: int
  reason: text
  place: geoshape
vertices:
  titan: {}
  location: {}
  god: {}
  demigod: {}
  human: {}
  monster: {}
edges:
  father: { from: '*', to: '*', multiplicity: many2one }
  mother: { from: '*', to: '*', multiplicity: many2one }
  battled: { from: '*', to: '*', signature: [time] }
  lives: { from: '*', to: '*', signature: [reason] }
  pet: { from: '*', to: '*' }
  brother: { from: '*', to: '*' }
indexes:
  name: { on: '*', kind: unique, properties: [name] }
  battlesByTime: { on: battled, kind: local, properties: [time], order: desc }
search:
  vertices: { on: vertices, properties: [age] }
  edges: { on: edges, properties: [reason, place] }
