CREATE TABLE "passes" (
    "hash" TEXT NOT NULL,
    "token" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "passes_pkey" PRIMARY KEY ("hash")
);

ALTER TABLE "search_indexes" ADD COLUMN "exclusive" BOOLEAN NOT NULL DEFAULT true;

ALTER TABLE "index_verifies" ADD COLUMN "spared" INTEGER NOT NULL DEFAULT 0;
