-- AlterTable
ALTER TABLE "Plan" ADD COLUMN     "resources" JSONB NOT NULL DEFAULT '{}';
