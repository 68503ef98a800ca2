ALTER TABLE "graphs" ADD COLUMN "changedBy" TEXT, ADD COLUMN "size" JSONB;
ALTER TABLE "operations" ADD COLUMN "index" JSONB, ADD COLUMN "follows" JSONB NOT NULL DEFAULT '[]';

CREATE TABLE "generations" (
  "graph" UUID NOT NULL,
  "generation" INTEGER NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "actor" TEXT,
  "replica" TEXT,
  "schema" JSON NOT NULL,
  CONSTRAINT "generations_pkey" PRIMARY KEY ("graph", "generation")
);

-- The schema that each graph has now is the first that is kept.
INSERT INTO "generations" ("graph", "generation", "at", "schema")
SELECT "uid", "generation", now(), "schema" FROM "graphs" WHERE json_typeof("schema") = 'object';
