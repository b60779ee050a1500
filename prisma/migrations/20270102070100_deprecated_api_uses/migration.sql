-- CreateTable
CREATE TABLE "DeprecatedApiUse" (
    "clusterId" TEXT NOT NULL,
    "api" TEXT NOT NULL,
    "removedIn" TEXT NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "DeprecatedApiUse_pkey" PRIMARY KEY ("clusterId","api")
);

-- AddForeignKey
ALTER TABLE "DeprecatedApiUse" ADD CONSTRAINT "DeprecatedApiUse_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;
