-- CreateTable
CREATE TABLE "BootTicket" (
    "clusterId" TEXT NOT NULL,
    "regionId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "turn" INTEGER NOT NULL,
    "memoryMib" INTEGER NOT NULL,
    "queuedAt" TIMESTAMPTZ(6) NOT NULL,
    "grantedAt" TIMESTAMPTZ(3),

    CONSTRAINT "BootTicket_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "MemoryShortage" (
    "regionId" TEXT NOT NULL,
    "freeMib" INTEGER NOT NULL,

    CONSTRAINT "MemoryShortage_pkey" PRIMARY KEY ("regionId")
);

-- CreateTable
CREATE TABLE "PoolSize" (
    "regionId" TEXT NOT NULL,
    "minor" TEXT NOT NULL,
    "size" INTEGER NOT NULL,

    CONSTRAINT "PoolSize_pkey" PRIMARY KEY ("regionId","minor")
);

-- CreateTable
CREATE TABLE "PoolClaim" (
    "clusterId" TEXT NOT NULL,
    "regionId" TEXT NOT NULL,
    "minor" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PoolClaim_pkey" PRIMARY KEY ("clusterId")
);

-- CreateIndex
CREATE INDEX "BootTicket_regionId_turn_queuedAt_idx" ON "BootTicket"("regionId", "turn", "queuedAt");

-- CreateIndex
CREATE INDEX "PoolClaim_regionId_at_idx" ON "PoolClaim"("regionId", "at");

-- AddForeignKey
ALTER TABLE "BootTicket" ADD CONSTRAINT "BootTicket_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "PoolSize"
  FOR EACH ROW EXECUTE FUNCTION announce_change('regionId', 'organizationId');
