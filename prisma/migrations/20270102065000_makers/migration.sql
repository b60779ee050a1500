ALTER TABLE "ApiKey" ADD COLUMN "createdWithId" TEXT;
ALTER TABLE "Invitation" ADD COLUMN "createdWithId" TEXT, ADD COLUMN "mailedTokenHash" TEXT;
ALTER TABLE "PasswordLink" ADD COLUMN "createdWithId" TEXT;
ALTER TABLE "Hook" ADD COLUMN "createdById" TEXT, ADD COLUMN "createdByName" TEXT, ADD COLUMN "createdWithId" TEXT;

CREATE INDEX "ApiKey_createdWithId_idx" ON "ApiKey"("createdWithId");
CREATE UNIQUE INDEX "Invitation_mailedTokenHash_key" ON "Invitation"("mailedTokenHash");

UPDATE "Hook" h SET "createdById" = a."actorId", "createdByName" = a."actorName"
FROM "AuditEntry" a WHERE a.action = 'hook.create' AND a."targetId" = h.id;

-- What a key made before it was revoked passes up to the nearest person, or key that is left.
WITH RECURSIVE revoked AS (
  SELECT "targetId" AS id, "actorId", "actorName" FROM "AuditEntry"
  WHERE action = 'apikey.create' AND "targetId" NOT IN (SELECT id FROM "ApiKey")
), heir AS (
  SELECT * FROM revoked WHERE "actorId" NOT IN (SELECT id FROM revoked)
  UNION ALL
  SELECT revoked.id, heir."actorId", heir."actorName" FROM revoked JOIN heir ON heir.id = revoked."actorId"
), hooks AS (
  UPDATE "Hook" SET "createdById" = "actorId", "createdByName" = "actorName" FROM heir WHERE "createdById" = heir.id
)
UPDATE "ApiKey" SET "createdById" = "actorId", "createdByName" = "actorName" FROM heir WHERE "createdById" = heir.id;

-- The audit log does not say which of their tokens a person used.
UPDATE "ApiKey" SET "createdWithId" = "createdById" WHERE "createdById" IN (SELECT id FROM "ApiKey");
UPDATE "Invitation" SET "createdWithId" = "createdById" WHERE "createdById" IN (SELECT id FROM "ApiKey");
UPDATE "Hook" SET "createdWithId" = "createdById" WHERE "createdById" IN (SELECT id FROM "ApiKey");
