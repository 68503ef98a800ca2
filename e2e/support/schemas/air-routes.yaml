# The schema of the air-routes graph.
properties:
  type: text
  code: text
  icao: text
  desc: text
  region: text
  country: text
  city: text
  runways: int
  longest: int
  elev: int
  lat: double
  lon: double
  dist: int
  author: text
  date: text
vertices:
  version: { properties: [type, code, desc, author, date] }
  airport:
    {
      properties: [type, code, icao, desc, region, country, city, runways, longest, elev, lat, lon],
    }
  country: { properties: [type, code, desc] }
  continent: { properties: [type, code, desc] }
edges:
  route: { from: airport, to: airport, properties: [dist], multiplicity: multi }
  contains:
    links: [{ from: country, to: airport }, { from: continent, to: airport }]
    multiplicity: simple
indexes:
  airportIndex: { on: '*', kind: secondary, properties: [code] }
  icaoIndex: { on: airport, kind: secondary, properties: [icao] }
  cityIndex: { on: '*', kind: secondary, properties: [country, city] }
  runwayIndex: { on: '*', kind: secondary, properties: [runways] }
  distIndex: { on: '*', of: edges, kind: secondary, properties: [dist] }
