ALTER TABLE "Lease" DROP CONSTRAINT "Lease_pkey",
ADD COLUMN "subjectId" TEXT,
ADD COLUMN "kind" TEXT,
ADD COLUMN "datastoreId" TEXT,
ALTER COLUMN "clusterId" DROP NOT NULL;

-- Every lease keeps its owner, epoch and expiry.
UPDATE "Lease" SET "subjectId" = "clusterId", "kind" = 'reconcile';

INSERT INTO "Lease" ("subjectId", "clusterId", "kind", "owner", "epoch", "expiresAt")
SELECT "clusterId", "clusterId", 'apply', "owner", "epoch", "expiresAt" FROM "ApplyJob";

INSERT INTO "Lease" ("subjectId", "datastoreId", "kind", "owner", "epoch", "expiresAt")
SELECT "openFor", "datastoreId", 'defragment', "holder", 1, "heldUntil" FROM "Defragmentation"
WHERE "openFor" IS NOT NULL AND "holder" IS NOT NULL AND "heldUntil" IS NOT NULL;

ALTER TABLE "Lease" ADD CONSTRAINT "Lease_pkey" PRIMARY KEY ("subjectId", "kind");
CREATE INDEX "Lease_clusterId_idx" ON "Lease"("clusterId");
ALTER TABLE "Lease" ADD CONSTRAINT "Lease_datastoreId_fkey" FOREIGN KEY ("datastoreId") REFERENCES "Datastore"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "ApplyJob" DROP COLUMN "owner", DROP COLUMN "epoch", DROP COLUMN "expiresAt";
ALTER TABLE "Defragmentation" DROP COLUMN "holder", DROP COLUMN "heldUntil";
