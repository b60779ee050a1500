CREATE TABLE "BackupRelease" (
    "backupId" TEXT NOT NULL,
    "bundleId" TEXT NOT NULL,
    "installedRevision" INTEGER,
    "renderId" TEXT,
    "renderInputs" TEXT,

    CONSTRAINT "BackupRelease_pkey" PRIMARY KEY ("backupId","bundleId")
);

CREATE INDEX "BackupRelease_bundleId_idx" ON "BackupRelease"("bundleId");
CREATE INDEX "BackupRelease_renderId_idx" ON "BackupRelease"("renderId");

ALTER TABLE "BackupRelease" ADD CONSTRAINT "BackupRelease_backupId_fkey" FOREIGN KEY ("backupId") REFERENCES "Backup"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "BackupRelease" ADD CONSTRAINT "BackupRelease_bundleId_fkey" FOREIGN KEY ("bundleId") REFERENCES "ManifestBundle"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "BackupRelease" ADD CONSTRAINT "BackupRelease_renderId_fkey" FOREIGN KEY ("renderId") REFERENCES "BundleFile"("id") ON DELETE CASCADE ON UPDATE CASCADE;
