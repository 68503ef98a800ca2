import org.apache.hugegraph.type.HugeType

// A server takes schema ids from PD in blocks of 10,000. Using up each one makes it take the next.
for (type in [HugeType.PROPERTY_KEY, HugeType.VERTEX_LABEL, HugeType.EDGE_LABEL, HugeType.INDEX_LABEL]) {
  int drawn = 0
  while (graph.getNextId(type).asLong() % 10000 != 1 && drawn < 10000) drawn++
}
true
