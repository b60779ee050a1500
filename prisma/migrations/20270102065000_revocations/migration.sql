CREATE TABLE "Revocation" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "holderId" TEXT,
    "accessIds" TEXT[],
    "generation" INTEGER,
    "requestedAt" TIMESTAMPTZ(3) NOT NULL,
    "cutAt" TIMESTAMPTZ(3),
    "inForceAt" TIMESTAMPTZ(3),

    CONSTRAINT "Revocation_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "Revocation_clusterId_inForceAt_idx" ON "Revocation"("clusterId", "inForceAt");
CREATE INDEX "Revocation_clusterId_cutAt_idx" ON "Revocation"("clusterId", "cutAt");
CREATE INDEX "Revocation_holderId_idx" ON "Revocation"("holderId");
CREATE INDEX "Revocation_inForceAt_idx" ON "Revocation"("inForceAt");

ALTER TABLE "Revocation" ADD CONSTRAINT "Revocation_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;
