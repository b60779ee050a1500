-- AlterTable
ALTER TABLE "Placement" ADD COLUMN     "frozenAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "Backup" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "clusterName" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'pending',
    "message" TEXT NOT NULL DEFAULT '',
    "generation" INTEGER NOT NULL,
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMPTZ(3),
    "location" TEXT,
    "sealedKey" TEXT,
    "spec" JSONB,
    "regionId" TEXT,
    "revision" DOUBLE PRECISION,
    "objects" INTEGER,
    "dataBytes" DOUBLE PRECISION,
    "fileBytes" DOUBLE PRECISION,
    "sha256" TEXT,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),
    "clusterDeletedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Backup_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "BackupSchedule" (
    "clusterId" TEXT NOT NULL,
    "rule" TEXT NOT NULL,
    "nextAt" TIMESTAMPTZ(3),

    CONSTRAINT "BackupSchedule_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "Transfer" (
    "clusterId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "phase" TEXT NOT NULL,
    "message" TEXT NOT NULL DEFAULT '',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "cancelledBy" TEXT,
    "backupId" TEXT,
    "sourcePlacementId" TEXT,
    "sourceDatastoreId" TEXT,
    "sourceName" TEXT,
    "targetPlacementId" TEXT,
    "targetDatastoreId" TEXT,
    "targetName" TEXT,
    "maxRevisionGap" INTEGER,
    "fromVersion" TEXT,
    "toVersion" TEXT,
    "digest" TEXT,
    "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "phaseStartedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Transfer_pkey" PRIMARY KEY ("clusterId")
);

-- CreateIndex
CREATE INDEX "Backup_organizationId_createdAt_id_idx" ON "Backup"("organizationId", "createdAt", "id");

-- CreateIndex
CREATE INDEX "Backup_clusterId_createdAt_id_idx" ON "Backup"("clusterId", "createdAt", "id");

-- CreateIndex
CREATE INDEX "Backup_dueAt_idx" ON "Backup"("dueAt");

-- CreateIndex
CREATE INDEX "Backup_clusterDeletedAt_idx" ON "Backup"("clusterDeletedAt");

-- CreateIndex
CREATE UNIQUE INDEX "Transfer_id_key" ON "Transfer"("id");

-- CreateIndex
CREATE INDEX "Transfer_sourceDatastoreId_phase_idx" ON "Transfer"("sourceDatastoreId", "phase");

-- CreateIndex
CREATE INDEX "Transfer_backupId_idx" ON "Transfer"("backupId");

-- AddForeignKey
ALTER TABLE "BackupSchedule" ADD CONSTRAINT "BackupSchedule_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Transfer" ADD CONSTRAINT "Transfer_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Not on a renewed lease, which changes nothing that anybody sees.
CREATE TRIGGER announce AFTER INSERT OR UPDATE OF state OR DELETE ON "Backup"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "Transfer"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');
