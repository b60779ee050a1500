-- DropIndex
DROP INDEX "Cluster_port_key";

-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "regionId" TEXT NOT NULL DEFAULT 'local';
ALTER TABLE "Cluster" ALTER COLUMN "regionId" DROP DEFAULT;

-- AlterTable
ALTER TABLE "Datastore" ADD COLUMN     "regionId" TEXT;

-- AlterTable
ALTER TABLE "Orphan" ADD COLUMN     "regionId" TEXT;

-- CreateTable
CREATE TABLE "Region" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "heldName" TEXT,
    "description" TEXT NOT NULL DEFAULT '',
    "state" TEXT NOT NULL DEFAULT 'active',
    "access" TEXT NOT NULL,
    "sealedKubeconfig" TEXT,
    "options" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "maxClusters" INTEGER,
    "health" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Region_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RegionCandidate" (
    "id" TEXT NOT NULL,
    "regionId" TEXT NOT NULL,
    "sealedKubeconfig" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RegionCandidate_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Region_heldName_key" ON "Region"("heldName");

-- CreateIndex
CREATE UNIQUE INDEX "Cluster_regionId_port_key" ON "Cluster"("regionId", "port");

-- CreateIndex
CREATE INDEX "Orphan_regionId_state_idx" ON "Orphan"("regionId", "state");

-- Whatever exists already ran on the embedded runtime.
INSERT INTO "Region" (id, name, "heldName", description, access, health)
SELECT 'local', 'local', 'local', 'The machine that Airfield runs on', 'embedded', jsonb_build_object(
  'cause', NULL, 'since', to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'),
  'server', NULL, 'version', NULL, 'identity', NULL, 'warnings', '[]'::jsonb)
WHERE EXISTS (SELECT FROM "Datastore" WHERE embedded);
UPDATE "Datastore" SET "regionId" = 'local' WHERE embedded;
UPDATE "Orphan" SET "regionId" = 'local' WHERE "datastoreId" IS NULL;

-- AddForeignKey
ALTER TABLE "Cluster" ADD CONSTRAINT "Cluster_regionId_fkey" FOREIGN KEY ("regionId") REFERENCES "Region"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Datastore" ADD CONSTRAINT "Datastore_regionId_fkey" FOREIGN KEY ("regionId") REFERENCES "Region"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Orphan" ADD CONSTRAINT "Orphan_regionId_fkey" FOREIGN KEY ("regionId") REFERENCES "Region"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Region"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', '');
