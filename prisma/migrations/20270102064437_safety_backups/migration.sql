ALTER TABLE "Backup" ADD COLUMN "guards" TEXT, ADD COLUMN "labels" JSONB, ADD COLUMN "objectSets" JSONB;

UPDATE "Backup" b SET "labels" = c."labels" FROM "Cluster" c WHERE c."id" = b."clusterId";

ALTER TABLE "Cluster" ADD COLUMN "backupSkipped" TEXT, ADD COLUMN "backupFailingSince" TIMESTAMPTZ(3);

ALTER TABLE "Transfer" ADD COLUMN "undoBackupId" TEXT, ADD COLUMN "backupSkipped" TEXT,
  ADD COLUMN "retainsSource" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "broughtBack" JSONB,
  ADD COLUMN "awaitsDecision" BOOLEAN NOT NULL DEFAULT false;

CREATE INDEX "Backup_kind_createdAt_idx" ON "Backup"("kind", "createdAt");
