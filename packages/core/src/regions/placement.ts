import type { RegionRecord, Repositories } from "@airfield/db";
import { AirfieldError } from "@airfield/domain";

export async function chooseRegion(tx: Repositories): Promise<RegionRecord> {
  const region = (await tx.regions.all()).find(({ state }) => state === "active");
  if (region === undefined) throw new AirfieldError("conflict", "No region takes new clusters. Ask the operator.");
  return region;
}
