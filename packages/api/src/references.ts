import { strictFields } from "@airfield/domain";
import { z } from "zod";

export const orgRef = strictFields({ org: z.string().min(1).max(63).describe("The organisation's name") });

export const clusterRef = orgRef.extend({ name: z.string().min(1).max(63).describe("The cluster's name") });
