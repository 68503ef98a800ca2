ALTER TABLE "clusters" ADD COLUMN "detachment" JSONB;
