import { pageInput, phase } from "@airfield/domain";
import { z } from "zod";

export const clusterSearch = {
  ...pageInput.shape,
  search: z.string().max(63).optional().describe("Part of the name"),
  phase: phase.optional(),
};

export const warnings = z.array(z.string());
