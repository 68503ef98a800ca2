ALTER TABLE "replicas" ADD COLUMN "closing" JSONB;
