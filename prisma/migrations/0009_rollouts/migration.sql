ALTER TABLE "replicas" ADD COLUMN "dnsName" TEXT, ADD COLUMN "bootId" TEXT, ADD COLUMN "planned" TEXT,
  ADD COLUMN "predecessor" UUID;
