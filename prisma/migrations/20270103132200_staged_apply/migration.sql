ALTER TABLE "AppliedObject"
  ADD COLUMN "written" TEXT,
  ADD COLUMN "stamp" TEXT,
  ADD COLUMN "tried" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "replaceable" BOOLEAN NOT NULL DEFAULT false;
