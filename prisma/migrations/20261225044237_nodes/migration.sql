-- AlterTable
ALTER TABLE "Hostname" ADD COLUMN     "forced" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Rotation" ADD COLUMN     "forced" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Node" (
    "clusterId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "facts" JSONB NOT NULL,
    "endpoint" TEXT,
    "authorityId" TEXT,
    "enrolledAt" TIMESTAMPTZ(3),

    CONSTRAINT "Node_pkey" PRIMARY KEY ("clusterId","name")
);

-- CreateTable
CREATE TABLE "JoinToken" (
    "clusterId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "purpose" TEXT NOT NULL,
    "sealedSecret" TEXT,
    "endpoint" TEXT NOT NULL,
    "authorityIds" TEXT[],
    "actorId" TEXT NOT NULL,
    "keyId" TEXT,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedAt" TIMESTAMPTZ(3),
    "withdrawnAt" TIMESTAMPTZ(3),

    CONSTRAINT "JoinToken_pkey" PRIMARY KEY ("clusterId","id")
);

-- CreateIndex
CREATE INDEX "JoinToken_actorId_idx" ON "JoinToken"("actorId");

-- CreateIndex
CREATE INDEX "JoinToken_expiresAt_idx" ON "JoinToken"("expiresAt");

-- AddForeignKey
ALTER TABLE "Node" ADD CONSTRAINT "Node_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "JoinToken" ADD CONSTRAINT "JoinToken_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Node"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "JoinToken"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');
