CREATE TABLE "AssignedHostname" (
    "name" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,

    CONSTRAINT "AssignedHostname_pkey" PRIMARY KEY ("name")
);

CREATE INDEX "AssignedHostname_organizationId_idx" ON "AssignedHostname"("organizationId");

ALTER TABLE "AssignedHostname" ADD CONSTRAINT "AssignedHostname_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE CASCADE ON UPDATE CASCADE;
