CREATE TABLE "index_followers" (
    "graph" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "step" UUID NOT NULL,
    "memory" JSONB,
    "dueAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "readTo" TIMESTAMPTZ(3),
    "quiet" BOOLEAN NOT NULL DEFAULT false,
    "gap" JSONB,
    "gapSince" TIMESTAMPTZ(3),
    "error" TEXT,

    CONSTRAINT "index_followers_pkey" PRIMARY KEY ("graph")
) WITH (fillfactor = 30);

ALTER TABLE "search_indexes" ADD COLUMN "modeSetAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP;

ALTER TABLE "index_samples" ADD COLUMN "lagMs" DOUBLE PRECISION;
