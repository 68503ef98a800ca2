CREATE TABLE "data_graphs" (
    "uid" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "space" TEXT NOT NULL,
    "name" TEXT,
    "schema" JSON,
    "schemaVersion" UUID,
    "droppedAt" TIMESTAMPTZ(3),

    CONSTRAINT "data_graphs_pkey" PRIMARY KEY ("uid")
);

CREATE UNIQUE INDEX "data_graphs_cluster_space_name_key" ON "data_graphs"("cluster", "space", "name");

-- Ids sort by their bytes, so that pages keep their order whatever the database's locale.
CREATE TABLE "data_vertices" (
    "graph" UUID NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "label" INTEGER NOT NULL,
    "properties" JSONB NOT NULL,

    CONSTRAINT "data_vertices_pkey" PRIMARY KEY ("graph", "id")
);

CREATE INDEX "data_vertices_graph_label_id_idx" ON "data_vertices"("graph", "label", "id");

CREATE TABLE "data_edges" (
    "graph" UUID NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "label" INTEGER NOT NULL,
    "source" TEXT COLLATE "C" NOT NULL,
    "target" TEXT COLLATE "C" NOT NULL,
    "properties" JSONB NOT NULL,

    CONSTRAINT "data_edges_pkey" PRIMARY KEY ("graph", "id")
);

CREATE INDEX "data_edges_graph_label_id_idx" ON "data_edges"("graph", "label", "id");
CREATE INDEX "data_edges_graph_source_id_idx" ON "data_edges"("graph", "source", "id");
CREATE INDEX "data_edges_graph_target_id_idx" ON "data_edges"("graph", "target", "id");

-- Statistics would call a graph or a label empty until the next ANALYZE, and every index that starts
-- with it would look equally good: a lookup by id could then scan the whole graph.
ALTER TABLE "data_vertices" ALTER "graph" SET STATISTICS 0, ALTER "label" SET STATISTICS 0;
ALTER TABLE "data_edges" ALTER "graph" SET STATISTICS 0, ALTER "label" SET STATISTICS 0;

-- Automatic ids are far above the numbers that people choose, and still exact in JavaScript.
CREATE SEQUENCE "data_vertex_ids" START 1000000000000000 MAXVALUE 9007199254740991;
