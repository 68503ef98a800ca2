// With cache.db-cache on, a server keeps what it has read for minutes, and hears of no other server's writes. The
// setting is read only as a graph is opened, so the stores that new transactions get are exchanged.
import org.janusgraph.diskstorage.keycolumnvalue.cache.NoKCVSCache

def cachesData = { opened -> !(opened.backend.edgeStoreCache instanceof NoKCVSCache) }

def stopCaching = { opened ->
  if (!cachesData(opened)) return false
  def backend = opened.backend
  def caches = [backend.indexStoreCache, backend.edgeStoreCache]
  // Each closes its cache, and so that cache's thread, as the graph is closed.
  def (indexes, edges) = caches.collect { cache -> new Uncached(cache) }
  backend.@indexStore = indexes
  backend.@edgeStore = edges
  caches*.clearCache()
  true
}

def resumeCaching = { opened ->
  def backend = opened.backend
  if (!backend.edgeStoreCache.hasProperty('replaced')) return
  def (indexes, edges) = [backend.indexStoreCache, backend.edgeStoreCache]*.replaced
  [indexes, edges]*.clearCache()
  backend.@indexStore = indexes
  backend.@edgeStore = edges
}

@groovy.transform.CompileStatic
class Uncached extends NoKCVSCache {
  final org.janusgraph.diskstorage.keycolumnvalue.cache.KCVSCache replaced

  Uncached(org.janusgraph.diskstorage.keycolumnvalue.cache.KCVSCache cache) {
    super(storeOf(cache))
    replaced = cache
  }

  @groovy.transform.CompileDynamic
  static org.janusgraph.diskstorage.keycolumnvalue.KeyColumnValueStore storeOf(cache) { cache.@store }

  void close() { replaced.close() }
}
