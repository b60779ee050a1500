-- CreateTable
CREATE TABLE "Upgrade" (
    "clusterId" TEXT NOT NULL,
    "from" TEXT NOT NULL,
    "to" TEXT NOT NULL,
    "stage" TEXT NOT NULL,
    "revision" TEXT,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Upgrade_pkey" PRIMARY KEY ("clusterId")
);

-- AddForeignKey
ALTER TABLE "Upgrade" ADD CONSTRAINT "Upgrade_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- An upgrade's progress moves out of the status.
INSERT INTO "Upgrade" ("clusterId", "from", "to", "stage", "startedAt")
SELECT id, status #>> '{upgrade,from}', status #>> '{upgrade,to}', status #>> '{upgrade,stage}',
  (status #>> '{upgrade,startedAt}')::timestamptz
FROM "Cluster" WHERE jsonb_typeof(status -> 'upgrade') = 'object';

-- A version that has clients is never rolled back.
UPDATE "Cluster" SET "lastGoodSpec" = jsonb_set("lastGoodSpec", '{version}', status #> '{upgrade,to}')
WHERE status #>> '{upgrade,stage}' = 'switching';

UPDATE "Cluster" SET spec = jsonb_set(spec, '{version}', status #> '{upgrade,to}'), generation = generation + 1
WHERE status #>> '{upgrade,stage}' = 'switching' AND spec -> 'version' <> status #> '{upgrade,to}';

UPDATE "Cluster" SET status = jsonb_set(status, '{upgrade}', 'null') WHERE jsonb_typeof(status -> 'upgrade') = 'object';
