CREATE TABLE "BundleFile" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT,
    "sealed" TEXT NOT NULL,
    "compressed" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "BundleFile_pkey" PRIMARY KEY ("id")
);
-- Sealed text does not compress, and a key's label can then be read without the rest.
ALTER TABLE "BundleFile" ALTER COLUMN "sealed" SET STORAGE EXTERNAL;

CREATE TABLE "BundleRevision" (
    "bundleId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "contentId" TEXT,
    "valuesId" TEXT,
    "chart" JSONB,
    "namespace" TEXT,
    "objectCount" INTEGER NOT NULL,
    "authorName" TEXT NOT NULL,
    "rolledBackTo" INTEGER,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "BundleRevision_pkey" PRIMARY KEY ("bundleId","revision")
);

CREATE TABLE "BundleRelease" (
    "clusterId" TEXT NOT NULL,
    "bundleId" TEXT NOT NULL,
    "installedRevision" INTEGER,
    "renderId" TEXT,
    "renderInputs" TEXT,

    CONSTRAINT "BundleRelease_pkey" PRIMARY KEY ("clusterId","bundleId")
);

CREATE INDEX "BundleFile_organizationId_idx" ON "BundleFile"("organizationId");
CREATE INDEX "BundleRevision_contentId_idx" ON "BundleRevision"("contentId");
CREATE INDEX "BundleRevision_valuesId_idx" ON "BundleRevision"("valuesId");
CREATE INDEX "BundleRelease_bundleId_idx" ON "BundleRelease"("bundleId");
CREATE INDEX "BundleRelease_renderId_idx" ON "BundleRelease"("renderId");

ALTER TABLE "BundleFile" ADD CONSTRAINT "BundleFile_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "BundleRevision" ADD CONSTRAINT "BundleRevision_bundleId_fkey" FOREIGN KEY ("bundleId") REFERENCES "ManifestBundle"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "BundleRevision" ADD CONSTRAINT "BundleRevision_contentId_fkey" FOREIGN KEY ("contentId") REFERENCES "BundleFile"("id") ON DELETE NO ACTION ON UPDATE CASCADE;
ALTER TABLE "BundleRevision" ADD CONSTRAINT "BundleRevision_valuesId_fkey" FOREIGN KEY ("valuesId") REFERENCES "BundleFile"("id") ON DELETE NO ACTION ON UPDATE CASCADE;
ALTER TABLE "BundleRelease" ADD CONSTRAINT "BundleRelease_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "ApplyJob"("clusterId") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "BundleRelease" ADD CONSTRAINT "BundleRelease_bundleId_fkey" FOREIGN KEY ("bundleId") REFERENCES "ManifestBundle"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "BundleRelease" ADD CONSTRAINT "BundleRelease_renderId_fkey" FOREIGN KEY ("renderId") REFERENCES "BundleFile"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- The file takes the bundle's id, since that is what the content was sealed for.
INSERT INTO "BundleFile" ("id", "organizationId", "sealed", "compressed", "createdAt")
SELECT "id", "organizationId", "sealedObjects", false, "updatedAt" FROM "ManifestBundle" WHERE "sealedObjects" <> '';

INSERT INTO "BundleRevision" ("bundleId", "revision", "contentId", "objectCount", "authorName", "createdAt")
SELECT "id", "revision", CASE WHEN "sealedObjects" <> '' THEN "id" END, "objectCount", "authorName", "updatedAt"
FROM "ManifestBundle";

ALTER TABLE "ManifestBundle" DROP COLUMN "sealedObjects", DROP COLUMN "objectCount",
  ADD COLUMN "replace" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "deleteClaims" BOOLEAN NOT NULL DEFAULT false;
