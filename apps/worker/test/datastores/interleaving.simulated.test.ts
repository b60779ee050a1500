import { it } from "vitest";
import { expectAllGoneOrOnRecord } from "./interleaving.ts";

it("ends with each resource gone or on record, whatever the order of events", () => expectAllGoneOrOnRecord(1));
