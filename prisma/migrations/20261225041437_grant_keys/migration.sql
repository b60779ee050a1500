-- AlterTable
ALTER TABLE "KubeconfigGrant" ADD COLUMN     "keyId" TEXT;
