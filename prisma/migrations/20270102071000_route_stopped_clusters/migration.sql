-- A stopped cluster now keeps a route, to a worker that says why it does not serve.
UPDATE "Cluster" SET "nextReconcileAt" = now(), "wakeCount" = "wakeCount" + 1
WHERE phase IN ('Sleeping', 'Suspended') AND status ->> 'directEndpoint' IS NOT NULL;
