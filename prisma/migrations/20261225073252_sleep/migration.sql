-- For searching by part of a name. The owner of a database may create it.
CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "asleepSince" TIMESTAMPTZ(3),
ADD COLUMN     "endpointWanted" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "scheduledAt" TIMESTAMPTZ(3),
ADD COLUMN     "sleepCause" TEXT,
ADD COLUMN     "wokenAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "WakerPort" (
    "clusterId" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "port" INTEGER NOT NULL,

    CONSTRAINT "WakerPort_pkey" PRIMARY KEY ("clusterId")
);

-- CreateIndex
CREATE UNIQUE INDEX "WakerPort_port_key" ON "WakerPort"("port");

-- CreateIndex
CREATE INDEX "Cluster_name_id_idx" ON "Cluster"("name", "id");

-- CreateIndex
CREATE INDEX "Cluster_name_search_idx" ON "Cluster" USING GIN ("name" gin_trgm_ops);

-- CreateIndex
CREATE INDEX "Cluster_phase_name_id_idx" ON "Cluster"("phase", "name", "id");

-- CreateIndex
CREATE INDEX "Cluster_organizationId_phase_name_idx" ON "Cluster"("organizationId", "phase", "name");

-- AddForeignKey
ALTER TABLE "WakerPort" ADD CONSTRAINT "WakerPort_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR DELETE ON "WakerPort"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');
