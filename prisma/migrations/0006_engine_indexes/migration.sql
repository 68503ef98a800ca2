ALTER TABLE "search_indexes" ADD COLUMN "refusal" TEXT;

ALTER TABLE "index_verifies" ADD COLUMN "again" BOOLEAN NOT NULL DEFAULT false;
