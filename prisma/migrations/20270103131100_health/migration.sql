ALTER TABLE "ApplyJob" ADD COLUMN "checksAsked" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "checksDone" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "health" JSONB,
ADD COLUMN "objectHealth" JSONB NOT NULL DEFAULT '[]',
ADD COLUMN "healthBasis" TEXT,
ADD COLUMN "healthVersion" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "followUntil" TIMESTAMPTZ(3);

DROP TRIGGER announce ON "ApplyJob";
CREATE TRIGGER announce AFTER UPDATE OF sets, health ON "ApplyJob"
  FOR EACH ROW EXECUTE FUNCTION announce_change('clusterId', 'organizationId');
