-- DropIndex
DROP INDEX "UsageInterval_endedAt_idx";

-- CreateIndex
CREATE INDEX "UsageInterval_endedAt_meter_idx" ON "UsageInterval"("endedAt", "meter");

-- CreateIndex
CREATE INDEX "BackupSchedule_nextAt_idx" ON "BackupSchedule"("nextAt");

-- Live streams learn from these that their reader's key or session has ended.
CREATE TRIGGER announce AFTER UPDATE OF "expiresAt" OR DELETE ON "ApiKey"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', '');

CREATE TRIGGER announce AFTER UPDATE OF "expiresAt" OR DELETE ON "Session"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', '');

-- Marks a new or changed schedule for a worker to plan, so that none has to read every cluster's spec.
CREATE FUNCTION follow_backup_schedule() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  schedule text := NEW.spec #>> '{backups,schedule}';
BEGIN
  IF schedule IS NULL THEN
    DELETE FROM "BackupSchedule" WHERE "clusterId" = NEW.id;
  ELSE
    INSERT INTO "BackupSchedule" ("clusterId", rule, "nextAt") VALUES (NEW.id, '', 'epoch')
    ON CONFLICT ("clusterId") DO UPDATE SET rule = '', "nextAt" = 'epoch'
    WHERE "BackupSchedule".rule <> concat(NEW.spec ->> 'timeZone', ' ', schedule);
  END IF;
  RETURN NULL;
END
$$;

CREATE TRIGGER follow_backup_schedule AFTER INSERT OR UPDATE OF spec ON "Cluster"
  FOR EACH ROW EXECUTE FUNCTION follow_backup_schedule();

UPDATE "Cluster" SET spec = spec WHERE spec #>> '{backups,schedule}' IS NOT NULL;
