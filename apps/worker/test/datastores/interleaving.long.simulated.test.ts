import { it } from "vitest";
import { expectAllGoneOrOnRecord } from "./interleaving.ts";

it.each([2, 3, 4, 5])(
  "ends with each resource gone or on record, whatever the order of events (seed %i)",
  expectAllGoneOrOnRecord,
);
