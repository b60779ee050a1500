ALTER TABLE "AppliedObject" ADD COLUMN "deletedUid" TEXT;
