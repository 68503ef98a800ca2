ALTER TABLE "clusters" ADD COLUMN "guards" JSONB;
ALTER TABLE "graphs" ADD COLUMN "guards" JSONB;
ALTER TABLE "replicas" ADD COLUMN "scriptThreads" INTEGER;

CREATE TABLE "query_reports" (
  "cluster" TEXT NOT NULL,
  "gateway" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "open" JSON NOT NULL,
  "unlisted" INTEGER NOT NULL,
  "lastWindow" UUID,
  CONSTRAINT "query_reports_pkey" PRIMARY KEY ("cluster", "gateway")
);

CREATE TABLE "query_stops" (
  "cluster" TEXT NOT NULL,
  "id" TEXT NOT NULL,
  "gateway" TEXT NOT NULL,
  "by" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "outcome" TEXT,
  CONSTRAINT "query_stops_pkey" PRIMARY KEY ("cluster", "id")
);

CREATE TABLE "query_tallies" (
  "cluster" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "stepMs" INTEGER NOT NULL,
  "subject" TEXT NOT NULL,
  "graph" TEXT NOT NULL,
  "caller" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "count" DOUBLE PRECISION NOT NULL,
  "errors" DOUBLE PRECISION NOT NULL,
  "totalMs" DOUBLE PRECISION NOT NULL,
  "bytes" DOUBLE PRECISION NOT NULL,
  "histogram" INTEGER[],
  CONSTRAINT "query_tallies_pkey" PRIMARY KEY ("cluster", "kind", "stepMs", "subject", "graph", "caller", "at")
);
CREATE INDEX "query_tallies_stepMs_at_idx" ON "query_tallies" ("stepMs", "at");

CREATE TABLE "query_shapes" (
  "cluster" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  "shape" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "query_shapes_pkey" PRIMARY KEY ("cluster", "digest")
);

CREATE TABLE "slow_requests" (
  "id" BIGSERIAL NOT NULL,
  "cluster" TEXT NOT NULL,
  "graph" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "request" JSON NOT NULL,
  CONSTRAINT "slow_requests_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "slow_requests_cluster_id_idx" ON "slow_requests" ("cluster", "id");

ALTER TABLE "replicas" ADD COLUMN "drained" JSONB;
ALTER TABLE "alerts" ADD COLUMN "peak" JSONB, ADD COLUMN "reopened" JSONB;
ALTER TABLE "index_verifies" ADD COLUMN "unjudged" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "alert_destinations" ADD COLUMN "failure" JSONB;
