-- This release replaces the API server pods of Kubernetes regions anyway, and only from revision 2 on does a pod's
-- readiness say that it serves.
UPDATE "Cluster" SET "templateRevision" = 2
WHERE "templateRevision" = 1 AND "regionId" IN (SELECT id FROM "Region" WHERE access <> 'embedded');
