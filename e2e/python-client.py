"""Drives the graph `python`, on the server at the address given, with HugeGraph's own client."""

import json
import sys
import unittest

from pyhugegraph.client import PyHugeClient
from pyhugegraph.utils.exceptions import NotFoundError, ServerError

check = unittest.TestCase()
client = PyHugeClient(sys.argv[1], "python", "anyone", "anything", timeout=(30, 60))
schema, graph = client.schema(), client.graph()

check.assertIn("python", json.loads(client.graphs().get_all_graphs())["graphs"])
check.assertEqual(json.loads(client.graphs().get_graph_info())["name"], "python")

schema.propertyKey("name").asText().ifNotExist().create()
schema.propertyKey("serial").asLong().ifNotExist().create()
schema.propertyKey("day").asDate().create()
schema.propertyKey("tags").asText().valueSet().create()
check.assertIn("already exists", schema.propertyKey("name").asText().ifNotExist().create())
schema.propertyKey("name").userdata("min", 1, "max", 9).append()
schema.propertyKey("name").userdata("min", 1).eliminate()
check.assertEqual(schema.getPropertyKey("name").userdata, {"max": 9})

port = schema.vertexLabel("port").properties("name", "serial")
port.usePrimaryKeyId().primaryKeys("name").nullableKeys("serial").create()
schema.vertexLabel("port").properties("tags").nullableKeys("tags").append()
schema.vertexLabel("ship").useCustomizeNumberId().create()
sails = schema.edgeLabel("sails").link("port", "port")
sails.properties("day").multiTimes().sortKeys("day").create()
schema.edgeLabel("sails").properties("serial").nullableKeys("serial").append()
check.assertEqual(schema.getVertexLabel("port").properties, ["name", "serial", "tags"])
check.assertEqual(schema.getRelations(), ["port--sails-->port"])
check.assertEqual(len(schema.getSchema()["propertykeys"]), 4)

LONGEST = 2**63 - 1
oslo = graph.addVertex("port", {"name": "Oslo", "serial": LONGEST}).id
kiel, riga = (v.id for v in graph.addVertices([("port", {"name": n}) for n in ("Kiel", "Rīga/LV")]))
check.assertEqual(graph.addVertex("ship", {}, id=-LONGEST).id, -LONGEST)
check.assertEqual(graph.getVertexById(-LONGEST).label, "ship")
check.assertEqual(graph.getVertexById(oslo).properties["serial"], LONGEST)
check.assertEqual(graph.appendVertex(riga, {"tags": ["ice"]}).properties["tags"], ["ice"])
check.assertEqual([v.id for v in graph.getVertexByCondition(properties={"tags": "ice"})], [riga])
check.assertNotIn("tags", graph.eliminateVertex(riga, {"tags": ["ice"]}).properties)
check.assertEqual([v.id for v in graph.getVerticesById([riga, oslo])], [riga, oslo])
first, page = graph.getVertexByPage("port", 2)
second, page = graph.getVertexByPage("port", 2, page)
check.assertEqual(([v.id for v in first + second], page), ([kiel, oslo, riga], None))
with check.assertRaisesRegex(ServerError, "properties.serial: must be a whole number"):
    graph.addVertex("port", {"name": "Bad", "serial": LONGEST + 1})

trip = graph.addEdge("sails", oslo, kiel, {"day": "2024-05-01"}).id
days = ("2024-05-02", "2024-05-03")
later = graph.addEdges([("sails", kiel, riga, "port", "port", {"day": day}) for day in days])
check.assertEqual(graph.appendEdge(trip, {"serial": 7}).properties["serial"], 7)
graph.eliminateEdge(trip, {"serial": 7})
check.assertEqual(graph.getEdgeById(trip).properties, {"day": "2024-05-01 00:00:00.000"})
leaving, _ = graph.getEdgeByPage("sails", kiel, "OUT")
check.assertEqual([e.id for e in leaving], [e.id for e in later])
check.assertEqual([e.inV for e in graph.getEdgesById([trip])], [kiel])
check.assertEqual(client.traverser().k_neighbor(oslo, 2)["vertices"], [kiel, riga])
check.assertEqual(client.traverser().k_out(oslo, 2)["vertices"], [riga])

graph.removeEdgeById(trip)
graph.removeVertexById(riga)
check.assertEqual(graph.getEdgeByPage()[0], [])
with check.assertRaises(NotFoundError):
    graph.getVertexById(riga)
with check.assertRaisesRegex(ServerError, "does not implement"):
    client.traverser().shortest_path(oslo, kiel, 2)

client.graphs().clear_graph_all_data()
check.assertEqual(graph.getVertexByCondition(), [])
schema.edgeLabel("sails").remove()
schema.vertexLabel("port").remove()
schema.propertyKey("tags").remove()
check.assertEqual([label.name for label in schema.getVertexLabels()], ["ship"])
print("finished")
