ALTER TABLE "leases" ADD COLUMN "traffic" JSONB;
