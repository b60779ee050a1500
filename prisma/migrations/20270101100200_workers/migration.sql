-- AlterTable
ALTER TABLE "MasterKey" DROP COLUMN "holders";

-- CreateTable
CREATE TABLE "Worker" (
    "name" TEXT NOT NULL,
    "masterKeys" TEXT[],
    "heartbeats" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("name")
);
