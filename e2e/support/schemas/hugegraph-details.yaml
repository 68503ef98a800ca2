# Every field of the form that HugeGraph has, but for olap.
properties:
  login: { type: text, userData: { pii: true, owners: [billing, support], limits: { length: 40 } } }
  seen: date
  visits: { type: long, aggregate: sum }
  amount: double
  mail: text
vertices:
  user:
    {
      properties: [login, visits, mail],
      key: [login],
      labelIndex: false,
      userData: { icon: '007' },
    }
  shop: { id: number }
  session: { properties: [seen], required: [seen], id: uuid, ttl: 12h, ttlFrom: seen }
edges:
  transfer: { isParent: true }
  paid: { parent: transfer, from: user, to: shop, properties: [amount, seen], key: [seen] }
  lent: { parent: transfer, from: user, to: user, properties: [amount, seen], key: [seen] }
  opened: { from: user, to: session, ttl: 90m }
indexes:
  oneMail: { on: user, kind: unique, properties: [mail], userData: { why: logins } }
  byAmount: { on: paid, kind: shard, properties: [seen, amount] }
