-- CreateTable
CREATE TABLE "alert_destinations" (
    "key" TEXT NOT NULL,
    "holder" UUID NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "alert_destinations_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "alert_receipts" (
    "destination" TEXT NOT NULL,
    "alert" UUID NOT NULL,
    "status" TEXT NOT NULL,
    "recurrences" INTEGER NOT NULL,
    "sentAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "alert_receipts_pkey" PRIMARY KEY ("destination","alert")
);
