ALTER TABLE "Hook" ADD COLUMN "disabledAt" TIMESTAMPTZ(3);

CREATE TRIGGER announce_disabled AFTER UPDATE OF "disabledAt" ON "Hook"
  FOR EACH ROW WHEN (OLD."disabledAt" IS DISTINCT FROM NEW."disabledAt")
  EXECUTE FUNCTION announce_change('id', 'organizationId');
