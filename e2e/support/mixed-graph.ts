/** A graph made as a JanusGraph user would, with mixed indexes of every kind and no log. */
import { randomBytes } from 'node:crypto';
import { parse } from 'lossless-json';
import { discardGraph, stockCreate } from './janus-cluster.ts';
import { groovy, openSearch, openSearchUrl } from './janusgraph.ts';

export const AWKWARD = `it's "x" \\ $y \${System.exit(1)} '''+1+''' \u2028 🙂`;
export const STRING_ID = `a'b"$c{1} x`;
export const STORES = ['everything', 'people', 'links', 'origins'];

const SCHEMA = `
  def types = [text: String, exact: String, both: String, byte: Byte, short: Short, int: Integer, long: Long,
    float: Float, double: Double, bool: Boolean, date: Date, instant: java.time.Instant, uuid: UUID,
    point: Geoshape, shape: Geoshape]
  def mappings = [exact: Mapping.STRING, both: Mapping.TEXTSTRING, shape: Mapping.BKD]
  def m = graph.openManagement()
  def all = m.buildIndex('everything', Vertex)
  types.each { kind, type ->
    org.janusgraph.core.Cardinality.values().each { cardinality ->
      def key = m.makePropertyKey(kind + '_' + cardinality.name().toLowerCase()).dataType(type).cardinality(cardinality).make()
      if (mappings[kind]) all.addKey(key, mappings[kind].asParameter()) else all.addKey(key)
    }
  }
  all.addKey(m.makePropertyKey(input.awkwardKey).dataType(String).make())
  all.buildMixedIndex('search')
  def name = m.makePropertyKey('name').dataType(String).make()
  m.buildIndex('people', Vertex).addKey(name, org.janusgraph.core.schema.Parameter.of('mapped-name', 'called'))
    .indexOnly(m.makeVertexLabel('person').make()).buildMixedIndex('search')
  def weight = m.makePropertyKey('weight').dataType(Long).make()
  def knows = m.makeEdgeLabel('knows').make()
  m.buildEdgeIndex(knows, 'byWeight', Direction.BOTH, Order.desc, weight)
  m.buildIndex('links', Edge).addKey(weight).indexOnly(knows).buildMixedIndex('search')
  m.buildIndex('origins', JanusGraphVertexProperty).addKey(m.makePropertyKey('origin').dataType(String).make()).buildMixedIndex('search')
  m.makeEdgeLabel('likes').make()
  m.makePropertyKey('unindexed').dataType(String).make()
  m.commit()
  null`;

/** Each list has its first value twice. The vertices 2 and 3 have too many edges for a shared query. */
const DATA = `
  def values = [
    text: [input.awkward, 'brown fox'], exact: ['b', input.awkward], both: ['Quick Fox', 'a'],
    byte: [(byte) -128, (byte) 1], short: [(short) 300, (short) 1], int: [Integer.MAX_VALUE, 1],
    long: [Long.MAX_VALUE - 1, Long.MIN_VALUE], float: [0.1f, 3e38f], double: [1e300d, 2d], bool: [true, false],
    date: [new Date(1700000000123L), new Date(-1L)], instant: [java.time.Instant.ofEpochMilli(1700000000123L), java.time.Instant.EPOCH],
    uuid: [new UUID(9, 9), new UUID(1, 1)], point: [Geoshape.point(52.5, 13.4), Geoshape.point(1, 2)],
  ]
  // OpenSearch takes only one shape in a field.
  def shapes = [Geoshape.box(1, 1, 2, 2), Geoshape.circle(40, 40, 10), Geoshape.point(5, 6), Geoshape.fromWkt('LINESTRING(1 1, 2 3)'),
    Geoshape.fromWkt('POLYGON((10 10, 11 10, 11 11, 10 10))'), Geoshape.circle(40, 40, 20)]
  def tx = graph.newTransaction()
  def add = { id, label -> tx.addVertex(T.id, id instanceof String ? id : graph.getIDManager().toVertexId(id), T.label, label) }
  def vertices = [add(1, 'person'), add(input.stringId, 'person')]
  vertices.each { vertex ->
    values.each { kind, some ->
      vertex.property(kind + '_single', some[0])
      (some + [some[0]]).each { vertex.property(kind + '_list', it) }
      some.each { vertex.property(kind + '_set', it) }
    }
    ['single', 'list', 'set'].each { vertex.property('shape_' + it, shapes.remove(0)) }
    vertex.property(input.awkwardKey, input.awkward)
    vertex.property('name', 'Ada').property('origin', 'the census')
  }
  vertices[0].addEdge('knows', vertices[1], 'weight', Long.MAX_VALUE - 1)
  vertices[1].addEdge('knows', vertices[1], 'weight', 1000L)
  vertices[1].addEdge('likes', vertices[0], 'weight', 1000L)
  def (a, b) = [add(2, 'person'), add(3, 'vertex')]
  b.property('name', 'no person')
  120.times { a.addEdge('knows', b, 'weight', (long) it) }
  (100..<400).each { add(it, 'person').with { v -> v.property('name', 'p' + it); v.property('int_single', it) } }
  tx.commit()
  null`;

export async function createMixedGraph() {
  const name = `mixed_${randomBytes(4).toString('hex')}`;
  /** The script sees `graph` and `g`, and its changes are committed. */
  const run = (body: string, input: object = {}, server = 0) =>
    groovy(
      server,
      `def graph = ConfiguredGraphFactory.open(input.graph); def g = graph.traversal()
       try { def result = { ${body}\n }(); graph.tx().commit(); return result } finally { graph.tx().close() }`,
      { ...input, graph: name },
    );
  await stockCreate(0, name, [], {
    'graph.set-vertex-id': true,
    'graph.allow-custom-vid-types': true,
    'cache.db-cache': true,
    'cache.db-cache-time': 0,
    'cache.db-cache-size': '1000000',
    'index.search.elasticsearch.create.ext.number_of_shards': 2,
  });
  const texts = { awkward: AWKWARD, awkwardKey: `it's $x`, stringId: STRING_ID };
  await run(SCHEMA, texts);
  await run(DATA, texts);
  await run('null', {}, 1);

  const indexOf = (store: string) => `${name}_${store.toLowerCase()}`;
  return {
    name,
    run,
    indexOf,
    /** By id. Numbers keep their digits, as text. */
    async documents(store: string) {
      await openSearch('POST', `/${indexOf(store)}/_refresh`);
      const answer = await fetch(`${openSearchUrl}/${indexOf(store)}/_search?size=10000`);
      const { hits } = parse(await answer.text(), null, (digits) => `#${digits}`) as any;
      return Object.fromEntries<any>(hits.hits.map((hit: any) => [hit._id, hit._source]));
    },
    drop: () => discardGraph(name),
  };
}

export type MixedGraph = Awaited<ReturnType<typeof createMixedGraph>>;
