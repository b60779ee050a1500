import { isRecord, type JsonValue } from "@airfield/domain";
import { packChart } from "../archive.ts";
import { ChartError } from "../error.ts";
import { type Confinement, HelmRefusal, inputPath, runHelm } from "./sandbox.ts";

export interface Document {
  /** The chart's file that it came from. */
  source: string;
  data: JsonValue;
}

// Base64 both ways, and in comments, so that the one reading of each document is `fromYaml`.
const converter = {
  "Chart.yaml": "{ apiVersion: v2, name: converter, version: 1.0.0 }",
  "templates/json": "{{ range .Values.documents }}\n#={{ b64dec . | fromYaml | mustToJson | b64enc }}{{ end }}",
};

function split(text: string, most: number): { source: string; text: string }[] {
  let source = "";
  // Not the flag m, which also takes U+2028 for the end of a line.
  const parts = text.split(/(?<=^|\n)---[ \t\r]*(?:#[^\n]*)?(?:\n|$)/, most + 1);
  if (parts.length > most) throw new ChartError(`It renders more than ${most} YAML documents.`);
  return parts.map((part) => {
    source = /^# Source: (.+)/.exec(part)?.[1] ?? source;
    return { source, text: part };
  });
}

/**
 * The documents of a YAML text, less the empty ones. Helm's own parser reads them, since charts rely on all that it lets
 * pass, such as repeated keys and loose indentation. That also keeps the work within the limits and off the event loop.
 */
export async function readDocuments(text: string, confinement: Confinement): Promise<Document[]> {
  const parts = split(text, confinement.limits.documents);
  const printed = await runHelm(
    {
      args: ["template", inputPath(0), "--values=-"],
      stdin: JSON.stringify({ documents: parts.map((part) => Buffer.from(part.text).toString("base64")) }),
      inputs: [await packChart(Object.entries(converter))],
    },
    // Base64 adds a third.
    { ...confinement, limits: { ...confinement.limits, outputBytes: 1.5 * confinement.limits.outputBytes } },
  );
  const lines = printed.split("\n").filter((line) => line.startsWith("#="));
  return parts.flatMap(({ source }, index) => {
    const data: JsonValue = JSON.parse(Buffer.from(lines[index]?.slice(2) ?? "", "base64").toString());
    if (!isRecord(data) || Object.keys(data).length === 0) return [];
    if (typeof data.Error === "string") throw new HelmRefusal(`YAML parse error on ${source}: ${data.Error}`);
    return [{ source, data }];
  });
}
