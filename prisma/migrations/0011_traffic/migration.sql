ALTER TABLE "leases" DROP COLUMN "open", ADD COLUMN "traffic" JSONB;
