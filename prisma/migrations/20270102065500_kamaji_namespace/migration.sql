ALTER TABLE "Cluster" ADD COLUMN "kamajiNamespace" TEXT;
