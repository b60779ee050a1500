-- CreateTable
CREATE TABLE "Plan" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "isDefault" BOOLEAN,
    "limits" JSONB NOT NULL,
    "prices" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Plan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "BillingAccount" (
    "organizationId" TEXT NOT NULL,
    "organizationName" TEXT NOT NULL,
    "planId" TEXT,
    "operatorSuspension" TEXT,
    "billingSuspension" TEXT,
    "suspendedAt" TIMESTAMPTZ(3),
    "stripeCustomerId" TEXT,
    "reportedUntil" TIMESTAMPTZ(0) NOT NULL,
    "unreported" BOOLEAN NOT NULL DEFAULT false,
    "openMonth" TIMESTAMPTZ(0),

    CONSTRAINT "BillingAccount_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "UsageInterval" (
    "id" BIGSERIAL NOT NULL,
    "organizationId" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "clusterName" TEXT NOT NULL,
    "meter" TEXT NOT NULL,
    "quantity" BIGINT NOT NULL,
    "startedAt" TIMESTAMPTZ(0) NOT NULL,
    "endedAt" TIMESTAMPTZ(0),

    CONSTRAINT "UsageInterval_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Statement" (
    "organizationId" TEXT NOT NULL,
    "period" TEXT NOT NULL,
    "planName" TEXT,
    "prices" JSONB,
    "closedAt" TIMESTAMPTZ(0) NOT NULL,

    CONSTRAINT "Statement_pkey" PRIMARY KEY ("organizationId","period")
);

-- CreateTable
CREATE TABLE "Hook" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT,
    "url" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "sealedSecret" TEXT NOT NULL,
    "sealedPreviousSecret" TEXT,
    "previousSecretEndsAt" TIMESTAMPTZ(3),
    "failures" INTEGER NOT NULL DEFAULT 0,
    "heldUntil" TIMESTAMPTZ(3),
    "holder" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Hook_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" BIGSERIAL NOT NULL,
    "hookId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'pending',
    "tries" INTEGER NOT NULL DEFAULT 0,
    "nextAttemptAt" TIMESTAMPTZ(3),
    "queuedAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "DeliveryAttempt" (
    "id" BIGSERIAL NOT NULL,
    "deliveryId" BIGINT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "status" INTEGER,
    "error" TEXT,
    "response" TEXT NOT NULL,

    CONSTRAINT "DeliveryAttempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "FeedEntry" (
    "id" BIGSERIAL NOT NULL,
    "eventId" TEXT NOT NULL,
    "position" BIGINT,

    CONSTRAINT "FeedEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "MeterReport" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "customerId" TEXT NOT NULL,
    "meter" TEXT NOT NULL,
    "value" BIGINT NOT NULL,
    "timestamp" TIMESTAMPTZ(0) NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "nextAttemptAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lastError" TEXT,

    CONSTRAINT "MeterReport_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StripeInvoice" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "settled" BOOLEAN NOT NULL,

    CONSTRAINT "StripeInvoice_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Plan_name_key" ON "Plan"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Plan_isDefault_key" ON "Plan"("isDefault");

-- CreateIndex
CREATE UNIQUE INDEX "BillingAccount_stripeCustomerId_key" ON "BillingAccount"("stripeCustomerId");

-- CreateIndex
CREATE INDEX "BillingAccount_organizationName_organizationId_idx" ON "BillingAccount"("organizationName", "organizationId");

-- CreateIndex
CREATE INDEX "BillingAccount_planId_idx" ON "BillingAccount"("planId");

-- CreateIndex
CREATE INDEX "BillingAccount_unreported_reportedUntil_idx" ON "BillingAccount"("unreported", "reportedUntil");

-- CreateIndex
CREATE INDEX "BillingAccount_openMonth_idx" ON "BillingAccount"("openMonth");

-- CreateIndex
CREATE INDEX "UsageInterval_organizationId_endedAt_idx" ON "UsageInterval"("organizationId", "endedAt");

-- CreateIndex
CREATE INDEX "UsageInterval_clusterId_endedAt_idx" ON "UsageInterval"("clusterId", "endedAt");

-- CreateIndex
CREATE INDEX "UsageInterval_endedAt_idx" ON "UsageInterval"("endedAt");

-- CreateIndex
CREATE INDEX "Hook_organizationId_idx" ON "Hook"("organizationId");

-- CreateIndex
CREATE INDEX "Delivery_hookId_id_idx" ON "Delivery"("hookId", "id");

-- CreateIndex
CREATE INDEX "Delivery_hookId_nextAttemptAt_idx" ON "Delivery"("hookId", "nextAttemptAt");

-- CreateIndex
CREATE INDEX "Delivery_nextAttemptAt_idx" ON "Delivery"("nextAttemptAt");

-- CreateIndex
CREATE UNIQUE INDEX "Delivery_hookId_eventId_key" ON "Delivery"("hookId", "eventId");

-- CreateIndex
CREATE INDEX "DeliveryAttempt_deliveryId_idx" ON "DeliveryAttempt"("deliveryId");

-- CreateIndex
CREATE UNIQUE INDEX "FeedEntry_position_key" ON "FeedEntry"("position");

-- CreateIndex
CREATE INDEX "MeterReport_nextAttemptAt_idx" ON "MeterReport"("nextAttemptAt");

-- CreateIndex
CREATE INDEX "MeterReport_organizationId_idx" ON "MeterReport"("organizationId");

-- CreateIndex
CREATE INDEX "StripeInvoice_organizationId_idx" ON "StripeInvoice"("organizationId");

-- AddForeignKey
ALTER TABLE "BillingAccount" ADD CONSTRAINT "BillingAccount_planId_fkey" FOREIGN KEY ("planId") REFERENCES "Plan"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Hook" ADD CONSTRAINT "Hook_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_hookId_fkey" FOREIGN KEY ("hookId") REFERENCES "Hook"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DeliveryAttempt" ADD CONSTRAINT "DeliveryAttempt_deliveryId_fkey" FOREIGN KEY ("deliveryId") REFERENCES "Delivery"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- All metering reads this one clock, in whole seconds, whatever the clocks of web and worker machines say.
CREATE FUNCTION usage_clock() RETURNS timestamptz LANGUAGE sql AS $$
  SELECT date_trunc('second', clock_timestamp())
$$;

CREATE FUNCTION open_billing_account() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "BillingAccount" ("organizationId", "organizationName", "planId", "reportedUntil")
  VALUES (NEW.id, NEW.slug, (SELECT id FROM "Plan" WHERE "isDefault" FOR KEY SHARE), usage_clock());
  RETURN NULL;
END
$$;

CREATE TRIGGER open_account AFTER INSERT ON "Organization" FOR EACH ROW EXECUTE FUNCTION open_billing_account();

INSERT INTO "BillingAccount" ("organizationId", "organizationName", "reportedUntil")
SELECT id, slug, usage_clock() FROM "Organization";

-- The row lock makes a hook that is being deleted drop out, where it would fail the event's transaction.
CREATE FUNCTION publish_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "FeedEntry" ("eventId") VALUES (NEW.id);
  INSERT INTO "Delivery" ("hookId", "eventId", "nextAttemptAt", "queuedAt")
  SELECT id, NEW.id, now(), now() FROM "Hook"
  WHERE "organizationId" = NEW."organizationId" OR "organizationId" IS NULL FOR KEY SHARE;
  RETURN NULL;
END
$$;

CREATE TRIGGER publish AFTER INSERT ON "Event" FOR EACH ROW EXECUTE FUNCTION publish_event();

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Plan"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');

CREATE TRIGGER announce
  AFTER INSERT OR UPDATE OF "planId", "operatorSuspension", "billingSuspension", "stripeCustomerId" ON "BillingAccount"
  FOR EACH ROW EXECUTE FUNCTION announce_change('organizationId', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE OF "sealedSecret" OR DELETE ON "Hook"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');
