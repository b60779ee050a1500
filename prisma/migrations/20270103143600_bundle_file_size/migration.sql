ALTER TABLE "BundleFile" ADD COLUMN "bytes" INTEGER;
-- What is sealed is in base64.
UPDATE "BundleFile" SET "bytes" = octet_length("sealed") / 4 * 3;
ALTER TABLE "BundleFile" ALTER COLUMN "bytes" SET NOT NULL;
