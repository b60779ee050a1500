-- DropIndex
DROP INDEX "Datastore_name_key";

-- AlterTable
ALTER TABLE "Datastore" ADD COLUMN     "embedded" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "health" JSONB NOT NULL,
ADD COLUMN     "heldName" TEXT,
ADD COLUMN     "maxTenants" INTEGER,
ADD COLUMN     "state" TEXT NOT NULL DEFAULT 'active';

-- AlterTable
ALTER TABLE "Placement" ADD COLUMN     "incarnation" TEXT,
ADD COLUMN     "revokedAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "DeletionAttempt" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "step" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "DeletionAttempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Orphan" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "datastoreId" TEXT,
    "clusterId" TEXT,
    "clusterName" TEXT,
    "organizationName" TEXT,
    "port" INTEGER,
    "sealedKey" TEXT,
    "reason" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "lastFailure" TEXT,
    "nextAttemptAt" TIMESTAMPTZ(3),
    "closedAt" TIMESTAMPTZ(3),
    "closingNote" TEXT,

    CONSTRAINT "Orphan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Tombstone" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "clusterName" TEXT NOT NULL,
    "datastoreId" TEXT,
    "prefix" TEXT,
    "user" TEXT,
    "role" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Tombstone_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "DeletionAttempt_clusterId_at_idx" ON "DeletionAttempt"("clusterId", "at");

-- CreateIndex
CREATE INDEX "DeletionAttempt_at_idx" ON "DeletionAttempt"("at");

-- CreateIndex
CREATE INDEX "Orphan_state_datastoreId_idx" ON "Orphan"("state", "datastoreId");

-- CreateIndex
CREATE INDEX "Orphan_clusterId_idx" ON "Orphan"("clusterId");

-- CreateIndex
CREATE INDEX "Orphan_createdAt_id_idx" ON "Orphan"("createdAt", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Tombstone_user_key" ON "Tombstone"("user");

-- CreateIndex
CREATE UNIQUE INDEX "Tombstone_role_key" ON "Tombstone"("role");

-- CreateIndex
CREATE UNIQUE INDEX "Datastore_heldName_key" ON "Datastore"("heldName");

-- AddForeignKey
ALTER TABLE "Orphan" ADD CONSTRAINT "Orphan_datastoreId_fkey" FOREIGN KEY ("datastoreId") REFERENCES "Datastore"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Datastore"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', '');

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Orphan"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', '');
