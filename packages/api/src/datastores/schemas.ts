import { pageInput, strictFields } from "@airfield/domain";
import { z } from "zod";

export const noInput = strictFields({}).optional();

export const id = z.string().min(1).max(63);

export const datastore = id.describe("The datastore's name or id");

export const region = id.describe("The region's name or id");

export const label = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "Use up to 63 lower-case letters, digits and inner hyphens.");

export const reason = z.string().trim().min(1, "Say why; it goes on record.").max(500).describe("Kept on record");

export const onDatastorePage = { ...pageInput.shape, datastore: datastore.optional(), region: region.optional() };
