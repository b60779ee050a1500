import type { CatalogueEntryDetails, CatalogueEntryView } from "@airfield/domain";
import type { Command } from "commander";
import { revisionColumns } from "../apply/revisions.ts";
import { type Columns, connect, details, leaf, print, printList, relativeTime, table } from "../frame/index.ts";

const columns: Columns<CatalogueEntryView> = {
  Name: ({ name }) => name,
  CNI: ({ cni }) => cni,
  Version: ({ version }) => version,
  Policy: ({ policy }) => policy,
  State: ({ state }) => state,
  Clusters: ({ clusters }) => clusters,
  Failing: ({ failing }) => failing,
  Note: ({ message }) => message,
};

const standingColumns: Columns<CatalogueEntryDetails["standings"][number]> = {
  Cluster: ({ cluster }) => cluster,
  State: ({ state, running }) => (state === "applying" && !running ? "waiting" : state),
  Health: ({ health }) => health.state,
  Note: ({ message, health }) => message || health.message,
};

export function describeEntry(entry: CatalogueEntryView): string {
  const { name, title, description, cni, policy, version, revision, state, message, retryAt, namespace } = entry;
  const { chart, shipped, clusters, failing } = entry;
  const origin = revision === null ? shipped?.url : chart && (chart.url ?? `${chart.name}, uploaded`);
  return details({
    Name: name,
    Title: title,
    Description: description,
    CNI: cni,
    Policy: policy,
    Chart: origin ?? undefined,
    Version: version ?? undefined,
    Namespace: namespace ?? undefined,
    Revision: revision ?? undefined,
    State: message ? `${state}: ${message}` : state,
    "Next try": relativeTime(retryAt) ?? undefined,
    Clusters: failing > 0 ? `${clusters}, failing in ${failing}` : clusters,
  });
}

export function addEntryReads(parent: Command): void {
  leaf(parent, "list", "List the entries, with their charts and use", ["airfield admin catalogue list"]).action(
    async (_flags: object, command: Command) => {
      const page = await (await connect()).api.admin.catalogue.list.query();
      await printList(command, page, columns, "The catalogue is empty. See `airfield admin catalogue create --help`.");
    },
  );

  leaf(parent, "get <name>", "Show an entry, and how it stands in its clusters", [
    "airfield admin catalogue get cilium",
  ]).action(async (name: string, _flags: object, command: Command) => {
    const entry = await (await connect()).api.admin.catalogue.get.query({ name });
    const { standings, shipped } = entry;
    const parts = [
      describeEntry(entry),
      shipped && `The values that Airfield shipped:\n${shipped.values.trimEnd().replace(/^/gm, "  ")}`,
      standings.length > 0 && table(standings, standingColumns),
    ];
    await print(command, entry, () => parts.filter(Boolean).join("\n\n"));
  });

  leaf(parent, "history <name>", "List an entry's kept revisions, newest first", [
    "airfield admin catalogue history cilium",
  ]).action(async (name: string, _flags: object, command: Command) => {
    const page = await (await connect()).api.admin.catalogue.revisions.query({ name });
    await printList(command, page, revisionColumns, "It has none, since its chart has not been fetched.");
  });
}
