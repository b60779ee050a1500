import { type JsonObject, type JsonValue, shortened } from "@airfield/domain";
import type { ChartFiles } from "../archive.ts";
import { ChartError } from "../error.ts";

const longest = 1000;
const shortestHidden = 6;
/** Each goes through the whole chart. */
const mostSearches = 60;
const fixedSentences =
  /^(chart requires kubeVersion: .{1,100} which is incompatible with Kubernetes v[\d.]+$|values don't meet the specifications of the schema)/;
const place =
  /^(?:execution error at \(|parse error at \(|YAML parse error on |template: )?([\w./-]+\/[\w./-]+(?::\d+)*)\)?:?\s*/;

function textsIn(value: JsonValue): string[] {
  if (typeof value === "string") return [value, ...value.split("\n").map((line) => line.trim())];
  return value !== null && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}

/** The message passes through a queue and into terminals and CI logs. What the chart's own files say is no secret. */
function withoutValues(message: string, values: JsonObject, inChart: (text: string) => boolean): string {
  const quoted = textsIn(values)
    .filter((text) => text.length >= shortestHidden)
    .flatMap((text) => [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString("base64")])
    .filter((text) => message.includes(text))
    .sort((left, right) => right.length - left.length);
  const hidden = [...new Set(quoted)].filter((text, index) => index >= mostSearches || !inChart(text));
  return hidden.reduce((rest, text) => rest.replaceAll(text, "…"), message);
}

/** A template can quote a value or a Secret in any encoding, so only words that stand in the chart itself are kept. */
function summaryOf(message: string, inChart: (text: string) => boolean): string {
  const fixed = fixedSentences.exec(message)?.[0];
  if (fixed) return `${fixed}.`;
  const [start, where] = place.exec(message) ?? [];
  if (start === undefined) return "Helm refuses it.";
  if (!message.startsWith("execution error")) return `Helm fails at ${where}.`;
  const words = message
    .slice(start.length)
    .trim()
    .split(/(?<=\s)/)
    .slice(0, mostSearches);
  const foreign = words.findIndex(
    (_, index) =>
      !inChart(
        `"${words
          .slice(0, index + 1)
          .join("")
          .trimEnd()}`,
      ),
  );
  const said = foreign < 0 ? words.join("") : `${words.slice(0, foreign).join("")}…`;
  return `${where}: ${said}`;
}

export function refusalOf(printed: string, files: ChartFiles, values: JsonObject): ChartError {
  const inChart = (text: string): boolean => files.values().some((content) => content.includes(text));
  const message = printed
    .replace(/^UPGRADE FAILED: /, "")
    .replace(/\s*Use --debug flag to render out invalid YAML$/, "")
    .replace(/[^\P{Cc}\n\t]/gu, "");
  return new ChartError(shortened(withoutValues(message, values, inChart), longest), summaryOf(message, inChart));
}
