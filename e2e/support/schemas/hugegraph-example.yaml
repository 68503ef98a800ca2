# The schema of HugeGraph's example of people and software.
properties: { name: text, age: int, city: text, weight: double, lang: text, date: text, price: int }
vertices:
  person: { properties: [name, age, city], key: [name], required: [age, city] }
  software: { properties: [name, lang, price], key: [name], required: [lang, price] }
edges:
  knows: { from: person, to: person, properties: [date, weight], required: [date, weight] }
  created: { from: person, to: software, properties: [date, weight], required: [date, weight] }
indexes:
  personByCity: { on: person, kind: secondary, properties: [city] }
  personByAgeAndCity: { on: person, kind: secondary, properties: [age, city] }
  softwareByPrice: { on: software, kind: range, properties: [price] }
  createdByDate: { on: created, kind: secondary, properties: [date] }
  createdByWeight: { on: created, kind: range, properties: [weight] }
  knowsByWeight: { on: knows, kind: range, properties: [weight] }
