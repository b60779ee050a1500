-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "earlierGoodSpec" JSONB;
