-- CreateTable
CREATE TABLE "Diagnosis" (
    "clusterId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "webhooks" JSONB NOT NULL DEFAULT '[]',
    "apiServices" JSONB NOT NULL DEFAULT '[]',
    "outageSince" TIMESTAMPTZ(3),
    "automaticRecovery" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Diagnosis_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "RecoveryWindow" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "openedBy" TEXT NOT NULL,
    "automatic" BOOLEAN NOT NULL,
    "extraNamespaces" TEXT[],
    "namespaces" TEXT[],
    "bypassed" TEXT[],
    "openedAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "closedAt" TIMESTAMPTZ(3),
    "ending" TEXT,

    CONSTRAINT "RecoveryWindow_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Rollout" (
    "id" TEXT NOT NULL,
    "version" TEXT,
    "templateRevision" INTEGER,
    "waveSize" INTEGER NOT NULL,
    "soakSeconds" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "message" TEXT NOT NULL DEFAULT '',
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Rollout_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RolloutTarget" (
    "rolloutId" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "org" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "canary" BOOLEAN NOT NULL,
    "wave" INTEGER,
    "state" TEXT NOT NULL DEFAULT 'pending',
    "message" TEXT NOT NULL DEFAULT '',
    "generation" INTEGER,
    "previousRevision" INTEGER,
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "RolloutTarget_pkey" PRIMARY KEY ("rolloutId","clusterId")
);

-- CreateIndex
CREATE INDEX "RecoveryWindow_clusterId_openedAt_idx" ON "RecoveryWindow"("clusterId", "openedAt");

-- AddForeignKey
ALTER TABLE "Diagnosis" ADD CONSTRAINT "Diagnosis_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RecoveryWindow" ADD CONSTRAINT "RecoveryWindow_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RolloutTarget" ADD CONSTRAINT "RolloutTarget_rolloutId_fkey" FOREIGN KEY ("rolloutId") REFERENCES "Rollout"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "Diagnosis"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "RecoveryWindow"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE ON "Rollout"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');

CREATE TRIGGER announce AFTER UPDATE ON "RolloutTarget"
  FOR EACH ROW EXECUTE FUNCTION announce_change('rolloutId', 'organizationId');
