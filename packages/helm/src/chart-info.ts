import type { ChartInfo } from "@airfield/domain";
import { FAILSAFE_SCHEMA, load, YAMLException } from "js-yaml";
import { z } from "zod";
import { unpackChart } from "./archive.ts";
import { ChartError } from "./error.ts";

const line = z.string().regex(/^\P{C}{0,250}$/u);
const declared = z.object({ name: line.min(1), version: line.min(1), appVersion: line.optional() });

/** What a chart says of itself. Helm checks the rest when it renders. */
export async function chartInfoOf(archive: Uint8Array): Promise<Omit<ChartInfo, "url">> {
  const text = new TextDecoder().decode((await unpackChart(archive)).get("Chart.yaml"));
  try {
    // As text, so that version 1.10 is not 1.1. Like Helm, `json` lets a repeated key's last value stand.
    const { name, version, appVersion } = declared.parse(load(text, { schema: FAILSAFE_SCHEMA, json: true }));
    return { name, version, appVersion: appVersion || null };
  } catch (error) {
    const cause = error instanceof YAMLException ? `is not valid YAML: ${error.reason}` : "needs a name and a version";
    throw new ChartError(`Chart.yaml ${cause}.`);
  }
}
