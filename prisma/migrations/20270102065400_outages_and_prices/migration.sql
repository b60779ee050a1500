CREATE TABLE "Outage" (
    "id" BIGSERIAL NOT NULL,
    "organizationId" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "clusterName" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(0) NOT NULL,
    "endedAt" TIMESTAMPTZ(0),

    CONSTRAINT "Outage_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "Outage_organizationId_endedAt_idx" ON "Outage"("organizationId", "endedAt");
CREATE INDEX "Outage_clusterId_endedAt_idx" ON "Outage"("clusterId", "endedAt");
CREATE INDEX "Outage_endedAt_idx" ON "Outage"("endedAt");

CREATE TABLE "ProbeRound" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "at" TIMESTAMPTZ(0) NOT NULL,

    CONSTRAINT "ProbeRound_pkey" PRIMARY KEY ("id")
);

-- What was metered before there were probes stands as it is.
INSERT INTO "ProbeRound" ("at") SELECT usage_clock() WHERE EXISTS (SELECT FROM "UsageInterval");

CREATE TABLE "FormerPrices" (
    "organizationId" TEXT NOT NULL,
    "until" TIMESTAMPTZ(0) NOT NULL,
    "planName" TEXT,
    "prices" JSONB,

    CONSTRAINT "FormerPrices_pkey" PRIMARY KEY ("organizationId","until")
);

ALTER TABLE "BillingAccount" ADD COLUMN "meterError" TEXT, ADD COLUMN "meterErrorAt" TIMESTAMPTZ(3);

ALTER TABLE "StripeInvoice"
    ADD COLUMN "name" TEXT NOT NULL DEFAULT '',
    ADD COLUMN "checkAt" TIMESTAMPTZ(3),
    ADD COLUMN "attempts" INTEGER NOT NULL DEFAULT 0,
    ADD COLUMN "lastError" TEXT,
    ADD COLUMN "suspendAt" TIMESTAMPTZ(3),
    ADD COLUMN "suspended" BOOLEAN NOT NULL DEFAULT false;

CREATE INDEX "StripeInvoice_checkAt_idx" ON "StripeInvoice"("checkAt");

-- Each unpaid invoice has suspended, some of them before they were due. Checking them lifts those suspensions.
UPDATE "StripeInvoice" SET "suspended" = true, "checkAt" = now() WHERE NOT "settled";

CREATE TRIGGER announce AFTER UPDATE OF "suspendAt" ON "StripeInvoice"
  FOR EACH ROW WHEN (OLD."suspendAt" IS DISTINCT FROM NEW."suspendAt")
  EXECUTE FUNCTION announce_change('organizationId', 'organizationId');
