import { type ChartInfo, formatBytes } from "@airfield/domain";
import { FAILSAFE_SCHEMA, loadAll, YAMLException } from "js-yaml";
import { z } from "zod";
import { unpackChart } from "./archive.ts";
import { ChartError } from "./error.ts";
import { chartLimits } from "./limits.ts";

const line = z.string().regex(/^\P{C}{0,250}$/u);
const declared = z.object({ name: line.min(1), version: line.min(1), appVersion: line.optional() });

/** What a chart says of itself. Helm checks the rest when it renders. */
export async function chartInfoOf(archive: Uint8Array): Promise<Omit<ChartInfo, "url">> {
  const file = (await unpackChart(archive)).get("Chart.yaml");
  if (file && file.length > chartLimits.descriptionBytes) {
    throw new ChartError(`Chart.yaml is larger than ${formatBytes(chartLimits.descriptionBytes)}.`);
  }
  const text = new TextDecoder().decode(file);
  try {
    // As text, so that version 1.10 is not 1.1. Like Helm, `json` lets a repeated key's last value stand.
    const [first] = loadAll(text, { schema: FAILSAFE_SCHEMA, json: true });
    const { name, version, appVersion } = declared.parse(first);
    return { name, version, appVersion: appVersion || null };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new ChartError("Chart.yaml needs a name and a version.");
    const where = error.mark ? ` (line ${error.mark.line + 1})` : "";
    throw new ChartError(`Chart.yaml is not valid YAML: ${error.reason}${where}.`);
  }
}
