ALTER TABLE "BundleRelease" ADD COLUMN "progress" JSONB, ADD COLUMN "hookRequest" TEXT;
ALTER TABLE "AppliedObject" ADD COLUMN "helmHook" BOOLEAN NOT NULL DEFAULT false;

-- What was applied before counts as installed, so that no Job or hook runs again. A cluster that does not yet have
-- the whole of the newest revision has an earlier one, whose number was not kept.
INSERT INTO "BundleRelease" ("clusterId", "bundleId", "installedRevision", "renderId")
SELECT j."clusterId", r."bundleId",
  CASE WHEN j."sets" @> jsonb_build_array(jsonb_build_object('name', min(o."set"), 'revision', r."revision"))
    AND bool_and(o."leaving" OR o."state" = 'applied' OR (o."uid" IS NOT NULL AND o."state" = 'conflict'))
  THEN r."revision" ELSE 0 END,
  r."contentId"
FROM "AppliedObject" o JOIN "ApplyJob" j USING ("clusterId") JOIN "BundleRevision" r USING ("bundleId")
GROUP BY j."clusterId", r."bundleId", r."revision"
HAVING count(o."uid") > 0
ON CONFLICT DO NOTHING;
