CREATE TABLE "search_indexes" (
    "id" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "graph" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "definition" JSONB NOT NULL,
    "backend" TEXT NOT NULL,
    "mode" TEXT NOT NULL,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "version" BIGINT NOT NULL DEFAULT 0,
    "done" BIGINT NOT NULL DEFAULT 0,
    "lastError" TEXT,
    "lastErrorAt" TIMESTAMPTZ(3),
    "failing" BOOLEAN NOT NULL DEFAULT false,
    "build" INTEGER NOT NULL DEFAULT 1,
    "phase" TEXT NOT NULL DEFAULT 'creating',
    "fillAfter" TEXT,
    "fillScanned" INTEGER NOT NULL DEFAULT 0,
    "fillTotal" INTEGER,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "droppedAt" TIMESTAMPTZ(3),
    "purgedAt" TIMESTAMPTZ(3),

    CONSTRAINT "search_indexes_pkey" PRIMARY KEY ("id")
) WITH (fillfactor = 50);

CREATE INDEX "search_indexes_graph_idx" ON "search_indexes"("graph");

CREATE SEQUENCE "index_tokens";

-- A claim changes no indexed column, so with room in the page it writes no index entry. Vacuum goes by
-- a count of dead rows, and never truncates, which would lock writers out.
CREATE TABLE "index_work" (
    "index" UUID NOT NULL,
    "element" TEXT COLLATE "C" NOT NULL,
    "state" SMALLINT NOT NULL,
    "token" BIGINT NOT NULL,
    "queuedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "claim" BIGINT,
    "heldUntil" TIMESTAMPTZ(3),
    "changedToken" BIGINT,
    "changedAt" TIMESTAMPTZ(3),
    "recheckAt" TIMESTAMPTZ(3),
    "reason" TEXT,

    CONSTRAINT "index_work_pkey" PRIMARY KEY ("index", "element")
) WITH (
    fillfactor = 45,
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 20000,
    vacuum_truncate = false
);

-- After a vacuum of the empty queue, the planner believes that it holds no rows however many it has, and
-- finds all indexes equally good. With the expression, each statement can use only the one meant for it.
CREATE INDEX "index_work_in_order" ON "index_work"("state", uuid_send("index"), "token");
ALTER INDEX "index_work_in_order" ALTER 2 SET STATISTICS 0;

-- A queue's statistics are wrong a moment after they are taken.
ALTER TABLE "index_work"
    ALTER "index" SET STATISTICS 0, ALTER "element" SET STATISTICS 0, ALTER "state" SET STATISTICS 0,
    ALTER "token" SET STATISTICS 0, ALTER "claim" SET STATISTICS 0, ALTER "heldUntil" SET STATISTICS 0;

CREATE TABLE "index_verifies" (
    "index" UUID NOT NULL,
    "id" UUID NOT NULL,
    "repair" BOOLEAN NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'waiting',
    "side" TEXT NOT NULL DEFAULT 'graph',
    "after" TEXT,
    "checked" INTEGER NOT NULL DEFAULT 0,
    "total" INTEGER,
    "missing" INTEGER NOT NULL DEFAULT 0,
    "stale" INTEGER NOT NULL DEFAULT 0,
    "orphaned" INTEGER NOT NULL DEFAULT 0,
    "examples" JSONB NOT NULL DEFAULT '[]',
    "error" TEXT,
    "requestedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "index_verifies_pkey" PRIMARY KEY ("index")
);

CREATE TABLE "indexers" (
    "cluster" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "backends" TEXT[],
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "indexers_pkey" PRIMARY KEY ("cluster", "id")
);

CREATE TABLE "index_samples" (
    "index" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "backlog" INTEGER NOT NULL,
    "oldestMs" DOUBLE PRECISION NOT NULL,
    "inRate" DOUBLE PRECISION NOT NULL,
    "outRate" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "index_samples_pkey" PRIMARY KEY ("index", "at")
);

CREATE INDEX "index_samples_at_idx" ON "index_samples"("at");
