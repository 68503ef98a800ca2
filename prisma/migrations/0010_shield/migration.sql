CREATE TABLE "graph_deferrals" (
    "graph" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "whyNotDeferred" TEXT,
    "shielded" TEXT[],
    "shieldAddresses" TEXT[],

    CONSTRAINT "graph_deferrals_pkey" PRIMARY KEY ("graph")
);

CREATE TABLE "shields" (
    "id" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "shields_pkey" PRIMARY KEY ("id")
);
