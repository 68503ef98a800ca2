-- CreateTable
CREATE TABLE "head" (
    "one" BOOLEAN NOT NULL DEFAULT true,
    "revision" BIGINT NOT NULL,
    "id" UUID NOT NULL,

    CONSTRAINT "head_pkey" PRIMARY KEY ("one")
);

-- CreateTable
CREATE TABLE "events" (
    "revision" BIGINT NOT NULL,
    "id" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "graph" UUID,
    "space" TEXT,
    "name" TEXT,
    "replica" TEXT,
    "kind" TEXT NOT NULL,
    "value" JSON NOT NULL,
    "deleted" BOOLEAN NOT NULL,

    CONSTRAINT "events_pkey" PRIMARY KEY ("revision")
);

-- CreateTable
CREATE TABLE "clusters" (
    "name" TEXT NOT NULL,
    "engine" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "clusters_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "spaces" (
    "cluster" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "spaces_pkey" PRIMARY KEY ("cluster","name")
);

-- CreateTable
CREATE TABLE "replicas" (
    "cluster" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "gremlinUrl" TEXT,
    "presence" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "draining" BOOLEAN NOT NULL,
    "incarnation" UUID,
    "version" TEXT,
    "capabilities" JSONB,
    "error" TEXT,
    "findings" JSONB NOT NULL,

    CONSTRAINT "replicas_pkey" PRIMARY KEY ("cluster","id")
);

-- CreateTable
CREATE TABLE "gateways" (
    "cluster" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "presence" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "gateways_pkey" PRIMARY KEY ("cluster","id")
);

-- CreateTable
CREATE TABLE "graphs" (
    "uid" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "space" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "phase" TEXT NOT NULL,
    "spec" JSON NOT NULL,
    "generation" INTEGER NOT NULL,
    "fingerprint" TEXT,
    "schema" JSON,
    "wasReady" BOOLEAN NOT NULL,
    "work" JSON,
    "unreleased" JSONB NOT NULL,
    "error" TEXT,
    "nameDroppedAt" TIMESTAMPTZ(3),
    "retriedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "publishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "graphs_pkey" PRIMARY KEY ("uid")
);

-- CreateTable
CREATE TABLE "bindings" (
    "graph" UUID NOT NULL,
    "replica" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "incarnation" UUID NOT NULL,
    "state" TEXT NOT NULL,
    "generation" INTEGER NOT NULL,
    "fingerprint" TEXT,
    "schema" JSON,
    "error" TEXT,
    "attempts" INTEGER NOT NULL,
    "nextTryAt" TIMESTAMPTZ(3),
    "since" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "bindings_pkey" PRIMARY KEY ("graph","replica")
);

-- CreateTable
CREATE TABLE "tombstones" (
    "cluster" TEXT NOT NULL,
    "space" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "revision" BIGINT NOT NULL,
    "droppedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "tombstones_pkey" PRIMARY KEY ("cluster","space","name")
);

-- CreateTable
CREATE TABLE "alerts" (
    "id" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "severity" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "detail" TEXT,
    "advice" TEXT NOT NULL,
    "graph" JSONB,
    "replica" TEXT,
    "gateway" TEXT,
    "action" TEXT,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "resolvedAt" TIMESTAMPTZ(3),
    "recurrences" INTEGER NOT NULL,
    "acknowledged" JSONB,
    "silenced" JSONB,

    CONSTRAINT "alerts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "leases" (
    "cluster" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "connected" BOOLEAN NOT NULL,
    "reconnects" INTEGER NOT NULL,
    "revision" BIGINT NOT NULL,
    "lagMs" INTEGER NOT NULL,

    CONSTRAINT "leases_pkey" PRIMARY KEY ("cluster","role","id")
);

-- CreateTable
CREATE TABLE "secrets" (
    "graph" UUID NOT NULL,
    "config" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "secrets_pkey" PRIMARY KEY ("graph")
);

-- CreateIndex
CREATE INDEX "events_graph_revision_idx" ON "events"("graph", "revision");

-- CreateIndex
CREATE INDEX "events_name_revision_idx" ON "events"("name", "revision");

-- CreateIndex
CREATE INDEX "events_replica_revision_idx" ON "events"("replica", "revision");

-- CreateIndex
CREATE INDEX "graphs_cluster_space_name_idx" ON "graphs"("cluster", "space", "name");

-- The first event, so that every position in the history names one.
WITH first AS (
    INSERT INTO "events" ("revision", "id", "at", "actor", "type", "message", "cluster", "kind", "value", "deleted")
    VALUES (0, gen_random_uuid(), now(), '', '', '', '', '', 'null', false)
    RETURNING "revision", "id"
)
INSERT INTO "head" ("revision", "id") SELECT "revision", "id" FROM first;
