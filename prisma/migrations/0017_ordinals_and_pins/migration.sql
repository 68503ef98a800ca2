ALTER TABLE "replicas" ADD COLUMN "ordinal" INTEGER;
ALTER TABLE "bindings" ADD COLUMN "pinned" BOOLEAN;
