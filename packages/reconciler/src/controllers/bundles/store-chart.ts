import type { ChartInfo, ChartReference } from "@airfield/domain";
import { chartInfoOf, fetchChart } from "@airfield/helm";
import type { Requests } from "@airfield/jobs";
import { openBundleFile, storeBundleFile } from "../../changes/bundle-files.ts";
import type { ReconcilerServices } from "../../ports.ts";

type Request = Requests["storeChart"];

export async function fetchAndStoreChart(
  { store, keyring, settings }: ReconcilerServices,
  { organizationId, bundleName }: Pick<Request["input"], "organizationId" | "bundleName">,
  reference: ChartReference,
): Promise<{ contentId: string; chart: ChartInfo }> {
  const rules = { allowedCidrs: settings.AIRFIELD_HOOK_ALLOW_CIDRS, bundleName };
  const { archive, url } = await fetchChart(reference, rules);
  const chart = { ...(await chartInfoOf(archive)), url };
  return { contentId: await storeBundleFile({ store, sealer: keyring }, organizationId, archive), chart };
}

export async function storeChart(services: ReconcilerServices, input: Request["input"]): Promise<Request["output"]> {
  const content = await openBundleFile(services, input.fileId);
  if (input.holds === "reference") return fetchAndStoreChart(services, input, JSON.parse(String(content)));
  return { contentId: input.fileId, chart: { ...(await chartInfoOf(content)), url: null } };
}
