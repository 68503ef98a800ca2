# Every field of the form that JanusGraph has.
properties:
  login: { type: text, consistency: lock }
  token: { type: uuid, ttl: 36h }
  nickname: { type: text, cardinality: list }
  since: date
  born: instant
  scores: { type: object, javaClass: 'int[]' }
  words: { type: object, javaClass: 'java.lang.String[]' }
  photo: blob
  bio: text
  area: geoshape
vertices:
  user: { properties: [login, bio], key: [login] }
  visit: { static: true, ttl: 30d }
  tag: { partitioned: true }
edges:
  made: { from: user, to: visit, multiplicity: one2many, ttl: 30d }
  likes: { from: user, to: tag, unidirected: true, consistency: fork, properties: [since] }
indexes:
  byToken: { on: user, kind: unique, properties: [token], consistency: default, inline: [login] }
  likesSince: { on: likes, kind: secondary, properties: [since] }
  newest: { on: likes, kind: local, properties: [since], direction: out, order: desc }
  nickname/newest: { on: nickname, of: properties, kind: local, properties: [since] }
  namedSince: { on: nickname, of: properties, kind: secondary, properties: [since] }
search:
  people:
    on: vertices
    label: user
    properties: [bio, login]
    mappings: { bio: text, login: string }
    parameters: { bio: { text-analyzer: simple }, login: { mapped-name: handle } }
  names: { on: properties, label: nickname, properties: [since] }
