-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "applyCondition" JSONB;

-- CreateTable
CREATE TABLE "ManifestBundle" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "sealedObjects" TEXT NOT NULL,
    "objectCount" INTEGER NOT NULL,
    "clusterId" TEXT,
    "selector" JSONB,
    "authorId" TEXT NOT NULL,
    "authorName" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,
    "deletedAt" TIMESTAMPTZ(3),

    CONSTRAINT "ManifestBundle_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ApplyJob" (
    "clusterId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "epoch" INTEGER NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "inputs" TEXT,
    "retryAt" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "sets" JSONB NOT NULL DEFAULT '[]',

    CONSTRAINT "ApplyJob_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "AppliedObject" (
    "clusterId" TEXT NOT NULL,
    "set" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "bundleId" TEXT,
    "apiVersion" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT,
    "name" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "leaving" BOOLEAN NOT NULL,
    "message" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "fingerprint" TEXT,
    "uid" TEXT,
    "changedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "AppliedObject_pkey" PRIMARY KEY ("clusterId","set","key")
);

-- CreateIndex
CREATE INDEX "ManifestBundle_clusterId_idx" ON "ManifestBundle"("clusterId");

-- CreateIndex
CREATE UNIQUE INDEX "ManifestBundle_organizationId_name_key" ON "ManifestBundle"("organizationId", "name");

-- CreateIndex
CREATE INDEX "ApplyJob_organizationId_idx" ON "ApplyJob"("organizationId");

-- CreateIndex
CREATE INDEX "AppliedObject_bundleId_idx" ON "AppliedObject"("bundleId");

-- AddForeignKey
ALTER TABLE "ManifestBundle" ADD CONSTRAINT "ManifestBundle_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ManifestBundle" ADD CONSTRAINT "ManifestBundle_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApplyJob" ADD CONSTRAINT "ApplyJob_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AppliedObject" ADD CONSTRAINT "AppliedObject_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "ApplyJob"("clusterId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AppliedObject" ADD CONSTRAINT "AppliedObject_bundleId_fkey" FOREIGN KEY ("bundleId") REFERENCES "ManifestBundle"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "ManifestBundle"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');

-- Every write to the inventory also writes the sets, so that a batch of results is announced once.
CREATE TRIGGER announce AFTER UPDATE OF sets ON "ApplyJob"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');
