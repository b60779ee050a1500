import { pageInput, phase, strictFields } from "@airfield/domain";
import { z } from "zod";

const pemLimit = 64 * 1024;

export const authorityInput = strictFields({
  certificate: z.string().max(pemLimit).optional().describe("PEM; an intermediate is followed by its chain"),
  privateKey: z.string().max(pemLimit).optional().describe("PEM"),
  pkcs12: z
    .base64()
    .max(2 * pemLimit)
    .optional()
    .describe("Instead of certificate and privateKey"),
  password: z.string().max(1024).optional(),
}).describe("Your own root or intermediate, to be the cluster's CA");

export const clusterSearch = {
  ...pageInput.shape,
  search: z.string().max(63).optional().describe("Part of the name"),
  phase: phase.optional(),
};

export const dryRun = z.boolean().optional().describe("Check and describe the change without making it");
export const warnings = z.array(z.string());
export const force = z.boolean().optional().describe("Retire it although nodes depend on it, and cut them off");
export const asleep = z.boolean().optional().describe("A new cluster starts asleep: nothing runs until it is woken");
