-- CreateTable
CREATE TABLE "MasterKey" (
    "label" TEXT NOT NULL,
    "sealingKey" TEXT NOT NULL,
    "slot" TEXT,
    "holders" TEXT[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "activatedAt" TIMESTAMPTZ(3),
    "resealedAt" TIMESTAMPTZ(3),

    CONSTRAINT "MasterKey_pkey" PRIMARY KEY ("label")
);

-- CreateTable
CREATE TABLE "ClusterStorage" (
    "clusterId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "bytes" BIGINT NOT NULL,
    "historyBytes" BIGINT NOT NULL,
    "state" TEXT NOT NULL,
    "cause" TEXT,
    "refusedSince" TIMESTAMPTZ(3),
    "refusedAtBytes" BIGINT,
    "measuredAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ClusterStorage_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "Defragmentation" (
    "id" TEXT NOT NULL,
    "datastoreId" TEXT NOT NULL,
    "openFor" TEXT,
    "state" TEXT NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "members" JSONB NOT NULL DEFAULT '[]',
    "message" TEXT NOT NULL DEFAULT '',
    "holder" TEXT,
    "heldUntil" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Defragmentation_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "MasterKey_slot_key" ON "MasterKey"("slot");

-- CreateIndex
CREATE INDEX "ClusterStorage_organizationId_idx" ON "ClusterStorage"("organizationId");

-- CreateIndex
CREATE UNIQUE INDEX "Defragmentation_openFor_key" ON "Defragmentation"("openFor");

-- CreateIndex
CREATE INDEX "Defragmentation_datastoreId_createdAt_idx" ON "Defragmentation"("datastoreId", "createdAt");

-- AddForeignKey
ALTER TABLE "ClusterStorage" ADD CONSTRAINT "ClusterStorage_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Defragmentation" ADD CONSTRAINT "Defragmentation_datastoreId_fkey" FOREIGN KEY ("datastoreId") REFERENCES "Datastore"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "ClusterStorage"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "Defragmentation"
  FOR EACH ROW EXECUTE FUNCTION announce_change('datastoreId', '');

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "MasterKey"
  FOR EACH ROW EXECUTE FUNCTION announce_change('label', '');
