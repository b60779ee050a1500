import { statSync } from "node:fs";
import type { ApiInputs } from "@airfield/client";
import type { JsonObject } from "@airfield/domain";
import type { Command } from "commander";
import { readManifest } from "../clusters/apply.ts";
import { RefusedInput, readInput, readText, repeated } from "../frame/index.ts";

export type Content = Pick<ApiInputs["bundles"]["update"], "manifest" | "chart" | "values" | "namespace">;

interface ContentFlags {
  file?: string[];
  chart?: string;
  version?: string;
  username?: string;
  passwordFile?: string;
  values?: string[];
  namespace?: string;
}

/** A change may wait for a chart to be fetched and rendered, and a dry run for every cluster. */
export const contentTimeoutMs = 300_000;

export function withContentFlags(command: Command): Command {
  return command
    .optionsGroup("Content:")
    .option("-f, --file <file>", "Kubernetes objects in YAML or JSON; - is stdin", repeated)
    .option(
      "--chart <path-or-url>",
      "or a Helm chart: a folder, an archive, https://REPOSITORY/CHART or oci://HOST/PATH",
    )
    .option("--version <version>", "the version or range to fetch; by default the newest stable one")
    .option("--username <name>", "for the chart's repository")
    .option("--password-file <file>", "holds that user's password, which is not kept; - is stdin")
    .option("--values <file>", "the chart's values, in place of any former ones; repeatable, later ones win", repeated)
    .option("-n, --namespace <name>", "for the objects that name none")
    .optionsGroup("Options:");
}

export function withReplace(command: Command): Command {
  const help = "Kind/name or Kind/namespace/name: delete and remake it if an immutable field changes; repeatable";
  return command.option("--replace <object>", help, repeated);
}

async function archiveAt(path: string): Promise<Buffer> {
  const found = path === "-" ? undefined : statSync(path, { throwIfNoEntry: false });
  if (found === undefined && path !== "-") {
    const remedy = "Give a chart of a repository by its URL, as in https://charts.example.test/NAME.";
    throw new RefusedInput(`--chart: ${JSON.stringify(path)} does not exist. ${remedy}`);
  }
  if (found?.isDirectory()) return (await import("./chart-folder/pack.ts")).packFolder(path);
  const { uploadLimits } = await import("@airfield/domain");
  return readInput("--chart", path, uploadLimits.archiveBytes);
}

async function chartFrom({ chart, version, username, passwordFile }: ContentFlags): Promise<Content["chart"]> {
  const fetching = (version ?? username ?? passwordFile) !== undefined;
  if (chart !== undefined && !/^[a-z][a-z\d+.-]*:\/\//i.test(chart)) {
    if (fetching) throw new RefusedInput("--version, --username and --password-file only go with a chart's URL.");
    return { archive: (await archiveAt(chart)).toString("base64") };
  }
  if (chart === undefined && !fetching) return undefined;
  const url = URL.parse(chart ?? "");
  if (url?.username || url?.password) {
    throw new RefusedInput("--chart: Other users can read a command line. Use --username and --password-file.");
  }
  const password = passwordFile && (await readText("--password-file", passwordFile)).split("\n")[0];
  return { url: chart, version, username, password };
}

async function valuesFrom(files: string[]): Promise<string> {
  const [{ uploadLimits }, { mergeValues, readValues }] = await Promise.all([
    import("@airfield/domain"),
    import("@airfield/manifest"),
  ]);
  let values: JsonObject = {};
  for (const file of files) {
    const bytes = await readInput("--values", file, uploadLimits.valuesBytes);
    try {
      values = mergeValues(values, readValues(bytes));
    } catch (error) {
      throw new RefusedInput(`--values: ${JSON.stringify(file)}: ${(error as Error).message}`);
    }
  }
  return JSON.stringify(values);
}

/** What the flags leave out is undefined. */
export async function contentFrom(command: Command): Promise<Content> {
  const flags = command.opts<ContentFlags>();
  const { file, chart, passwordFile, values, namespace } = flags;
  if (file !== undefined && chart !== undefined) {
    throw new RefusedInput("--file: It takes manifests, in place of a chart. Give a chart's values with --values.");
  }
  if ([file, chart, passwordFile, values].flat().filter((path) => path === "-").length > 1) {
    throw new RefusedInput('Only one flag can read "-", the standard input. Give the others as files.');
  }
  return {
    manifest: file && (await readManifest(file, (await import("@airfield/domain")).uploadLimits.manifestBytes)),
    chart: await chartFrom(flags),
    values: values && (await valuesFrom(values)),
    namespace,
  };
}
