CREATE TABLE "search_collections" (
    "uid" UUID NOT NULL,
    "dropped" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "search_collections_pkey" PRIMARY KEY ("uid")
);

CREATE TABLE "search_documents" (
    "index" UUID NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "version" BIGINT NOT NULL,
    "document" TEXT,
    "terms" tsvector,
    "deletedAt" TIMESTAMPTZ(3),

    CONSTRAINT "search_documents_pkey" PRIMARY KEY ("index", "id")
);

-- It must not begin with "index": the planner would take it for the primary key's equal on a new uid.
CREATE INDEX "search_documents_deletedAt_idx" ON "search_documents"("deletedAt");

CREATE INDEX "search_documents_terms_idx" ON "search_documents" USING GIN ("terms");
