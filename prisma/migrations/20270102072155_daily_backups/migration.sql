-- AlterTable
ALTER TABLE "BackupSchedule" ADD COLUMN "coveredBy" TEXT;

-- A cluster without a schedule is backed up daily once it has been Ready. Specs from before have no `daily`.
CREATE FUNCTION backup_rule(cluster "Cluster") RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT (cluster.spec ->> 'timeZone') || ' ' || coalesce(
    cluster.spec #>> '{backups,schedule}',
    CASE WHEN cluster."firstReadyAt" IS NOT NULL AND cluster."organizationId" <> 'pool'
      AND cluster.spec #>> '{backups,daily}' IS DISTINCT FROM 'false' THEN 'daily' END
  )
$$;

-- Marks a schedule for a worker to plan when it is new or changed, or rests on a backup that may now be outdated.
CREATE OR REPLACE FUNCTION follow_backup_schedule() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  wanted text := backup_rule(NEW);
BEGIN
  IF wanted IS NULL THEN
    DELETE FROM "BackupSchedule" WHERE "clusterId" = NEW.id;
  ELSE
    INSERT INTO "BackupSchedule" ("clusterId", rule, "nextAt") VALUES (NEW.id, '', 'epoch')
    ON CONFLICT ("clusterId") DO UPDATE SET rule = '', "nextAt" = 'epoch', "coveredBy" = NULL
    WHERE "BackupSchedule".rule <> wanted OR "BackupSchedule"."coveredBy" IS NOT NULL;
  END IF;
  RETURN NULL;
END
$$;

DROP TRIGGER follow_backup_schedule ON "Cluster";

CREATE TRIGGER start_backup_schedule AFTER INSERT ON "Cluster"
  FOR EACH ROW EXECUTE FUNCTION follow_backup_schedule();

CREATE TRIGGER follow_backup_schedule AFTER UPDATE OF spec, phase, status, "firstReadyAt", "organizationId" ON "Cluster"
  FOR EACH ROW
  WHEN ((OLD.spec, OLD.phase, OLD.status -> 'datastore', OLD."firstReadyAt", OLD."organizationId")
    IS DISTINCT FROM (NEW.spec, NEW.phase, NEW.status -> 'datastore', NEW."firstReadyAt", NEW."organizationId"))
  EXECUTE FUNCTION follow_backup_schedule();

INSERT INTO "BackupSchedule" ("clusterId", rule, "nextAt")
SELECT id, '', 'epoch' FROM "Cluster" c WHERE backup_rule(c) IS NOT NULL
ON CONFLICT DO NOTHING;
