-- CreateTable
CREATE TABLE "Cluster" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "labels" JSONB NOT NULL,
    "spec" JSONB NOT NULL,
    "generation" INTEGER NOT NULL DEFAULT 1,
    "lastGoodSpec" JSONB,
    "templateRevision" INTEGER NOT NULL,
    "preferredDatastore" TEXT,
    "port" INTEGER,
    "status" JSONB NOT NULL,
    "phase" TEXT NOT NULL,
    "keysCreatedAt" TIMESTAMPTZ(3),
    "firstReadyAt" TIMESTAMPTZ(3),
    "nextReconcileAt" TIMESTAMPTZ(3),
    "nextRenewalAt" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "wakeCount" INTEGER NOT NULL DEFAULT 0,
    "deletionRequestedAt" TIMESTAMPTZ(3),
    "stuckSince" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Cluster_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Lease" (
    "clusterId" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "epoch" INTEGER NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "Credential" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "slot" TEXT NOT NULL,
    "publicPart" TEXT NOT NULL,
    "sealedKey" TEXT NOT NULL,
    "notAfter" TIMESTAMPTZ(3),
    "renewAt" TIMESTAMPTZ(3),
    "reason" TEXT NOT NULL,
    "issuedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Credential_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Rotation" (
    "clusterId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "stage" TEXT NOT NULL,
    "confirmed" BOOLEAN NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "stageStartedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Rotation_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "Hostname" (
    "name" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "isDefault" BOOLEAN NOT NULL DEFAULT false,
    "retiresAt" TIMESTAMPTZ(3),

    CONSTRAINT "Hostname_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "KubeconfigGrant" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "actorId" TEXT NOT NULL,
    "username" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "accessId" TEXT NOT NULL,
    "publicKey" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "KubeconfigGrant_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Disruption" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "generation" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Disruption_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "IdempotencyKey" (
    "organizationId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "requestHash" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "IdempotencyKey_pkey" PRIMARY KEY ("organizationId","key")
);

-- CreateTable
CREATE TABLE "Datastore" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "endpoints" TEXT[],
    "caCertificate" TEXT NOT NULL,
    "adminCertificate" TEXT NOT NULL,
    "sealedAdminKey" TEXT NOT NULL,
    "signerCertificate" TEXT NOT NULL,
    "sealedSignerKey" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Datastore_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Placement" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "datastoreId" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "user" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "active" BOOLEAN NOT NULL DEFAULT true,
    "provisionedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Placement_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "sequence" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "clusterId" TEXT,
    "data" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "EventCounter" (
    "organizationId" TEXT NOT NULL,
    "last" INTEGER NOT NULL,

    CONSTRAINT "EventCounter_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" BIGSERIAL NOT NULL,
    "organizationId" TEXT,
    "actorKind" TEXT NOT NULL,
    "actorId" TEXT NOT NULL,
    "actorName" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "targetKind" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "targetName" TEXT NOT NULL,
    "details" JSONB NOT NULL,
    "ip" TEXT,
    "userAgent" TEXT,
    "requestId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Organization" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "deletionRequestedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Organization_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Cluster_port_key" ON "Cluster"("port");

-- CreateIndex
CREATE INDEX "Cluster_nextReconcileAt_idx" ON "Cluster"("nextReconcileAt");

-- CreateIndex
CREATE INDEX "Cluster_nextRenewalAt_idx" ON "Cluster"("nextRenewalAt");

-- CreateIndex
CREATE INDEX "Cluster_deletionRequestedAt_idx" ON "Cluster"("deletionRequestedAt");

-- CreateIndex
CREATE UNIQUE INDEX "Cluster_organizationId_name_key" ON "Cluster"("organizationId", "name");

-- CreateIndex
CREATE INDEX "Credential_notAfter_id_idx" ON "Credential"("notAfter", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Credential_clusterId_name_slot_key" ON "Credential"("clusterId", "name", "slot");

-- CreateIndex
CREATE UNIQUE INDEX "Rotation_id_key" ON "Rotation"("id");

-- CreateIndex
CREATE INDEX "Hostname_clusterId_idx" ON "Hostname"("clusterId");

-- CreateIndex
CREATE INDEX "KubeconfigGrant_clusterId_actorId_role_idx" ON "KubeconfigGrant"("clusterId", "actorId", "role");

-- CreateIndex
CREATE INDEX "KubeconfigGrant_actorId_idx" ON "KubeconfigGrant"("actorId");

-- CreateIndex
CREATE INDEX "KubeconfigGrant_expiresAt_idx" ON "KubeconfigGrant"("expiresAt");

-- CreateIndex
CREATE INDEX "Disruption_clusterId_subject_at_idx" ON "Disruption"("clusterId", "subject", "at");

-- CreateIndex
CREATE INDEX "IdempotencyKey_createdAt_idx" ON "IdempotencyKey"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Datastore_name_key" ON "Datastore"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Placement_prefix_key" ON "Placement"("prefix");

-- CreateIndex
CREATE UNIQUE INDEX "Placement_user_key" ON "Placement"("user");

-- CreateIndex
CREATE UNIQUE INDEX "Placement_role_key" ON "Placement"("role");

-- CreateIndex
CREATE INDEX "Placement_clusterId_idx" ON "Placement"("clusterId");

-- CreateIndex
CREATE INDEX "Placement_datastoreId_idx" ON "Placement"("datastoreId");

-- CreateIndex
CREATE INDEX "Event_clusterId_sequence_idx" ON "Event"("clusterId", "sequence");

-- CreateIndex
CREATE UNIQUE INDEX "Event_organizationId_sequence_key" ON "Event"("organizationId", "sequence");

-- CreateIndex
CREATE INDEX "AuditEntry_organizationId_id_idx" ON "AuditEntry"("organizationId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Organization_slug_key" ON "Organization"("slug");

-- AddForeignKey
ALTER TABLE "Cluster" ADD CONSTRAINT "Cluster_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Lease" ADD CONSTRAINT "Lease_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Credential" ADD CONSTRAINT "Credential_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Rotation" ADD CONSTRAINT "Rotation_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Hostname" ADD CONSTRAINT "Hostname_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "KubeconfigGrant" ADD CONSTRAINT "KubeconfigGrant_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Disruption" ADD CONSTRAINT "Disruption_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Placement" ADD CONSTRAINT "Placement_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Placement" ADD CONSTRAINT "Placement_datastoreId_fkey" FOREIGN KEY ("datastoreId") REFERENCES "Datastore"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- Announces a row change to listeners when its transaction commits.
-- The arguments name the columns that hold the id to report and the organisation's id.
CREATE FUNCTION announce_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  changed jsonb := to_jsonb(coalesce(NEW, OLD));
BEGIN
  PERFORM pg_notify('airfield_changes', json_build_object(
    'kind', TG_TABLE_NAME, 'id', changed ->> TG_ARGV[0], 'organizationId', changed ->> TG_ARGV[1]
  )::text);
  RETURN NULL;
END
$$;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Cluster"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');

CREATE TRIGGER announce AFTER INSERT ON "Event"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');
