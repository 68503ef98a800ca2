ALTER TABLE "search_indexes" ADD COLUMN "refusal" TEXT, ADD COLUMN "refusedAt" TIMESTAMPTZ(3);

CREATE INDEX "search_indexes_by_engine_name" ON "search_indexes"(("definition" -> 'engine' ->> 'index'));

ALTER TABLE "index_verifies" ADD COLUMN "again" BOOLEAN NOT NULL DEFAULT false;
