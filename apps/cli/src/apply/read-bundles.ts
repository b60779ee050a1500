import type { BundleView } from "@airfield/domain";
import type { Command } from "commander";
import { type Columns, connectToOrg, details, leaf, print, printList, relativeTime, table } from "../frame/index.ts";
import { setColumns } from "./results.ts";
import { chartTitle, revisionColumns } from "./revisions.ts";

function targetOf({ cluster, selector }: BundleView): string | null {
  return selector
    ? Object.entries(selector)
        .map((pair) => pair.join("="))
        .join(",")
    : cluster;
}

function stateOf({ deleting, held, clusters }: BundleView): string {
  const counts = [...Map.groupBy(clusters, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`);
  return `${deleting ? "Deleting: " : ""}${counts.join(", ") || `${held ? "held, " : ""}in no cluster`}`;
}

export function describeBundle(bundle: BundleView): string {
  const fields = details({
    Name: bundle.name,
    Revision: bundle.revision,
    Chart: chartTitle(bundle.chart),
    Source: bundle.chart?.url ?? undefined,
    Values: bundle.chart ? (bundle.hasValues ? "given" : "the chart's own") : undefined,
    Namespace: bundle.namespace ?? undefined,
    Objects: bundle.objects,
    Target: targetOf(bundle),
    Author: bundle.author.name,
    Held: bundle.held ?? undefined,
    Changed: relativeTime(bundle.updatedAt),
    State: stateOf(bundle),
    Health: [bundle.health.state, bundle.health.message].filter(Boolean).join(". "),
  });
  if (bundle.clusters.length === 0) return fields;
  return `${fields}\n\n${table(bundle.clusters, { Cluster: ({ cluster }) => cluster, ...setColumns })}`;
}

const columns: Columns<BundleView> = {
  Name: ({ name }) => name,
  Revision: ({ revision }) => revision,
  Objects: ({ objects }) => objects,
  Target: targetOf,
  Clusters: stateOf,
  Health: ({ health }) => health.state,
  Chart: ({ chart }) => chartTitle(chart),
  Author: ({ author }) => author.name,
};

export function addBundleReads(parent: Command): void {
  leaf(parent, "list", "List bundles", ["airfield bundle list"]).action(async (_flags: object, command: Command) => {
    const { api, org } = await connectToOrg(command);
    const whenEmpty = "There are no bundles. See `airfield bundle create --help`.";
    await printList(command, await api.bundles.list.query({ org }), columns, whenEmpty);
  });

  leaf(parent, "get <name>", "Show how a bundle stands in each cluster", ["airfield bundle get cni"]).action(
    async (name: string, _flags: object, command: Command) => {
      const { api, org } = await connectToOrg(command);
      const bundle = await api.bundles.get.query({ org, name });
      await print(command, bundle, () => describeBundle(bundle));
    },
  );

  leaf(parent, "history <name>", "List a bundle's kept revisions, newest first", [
    "airfield bundle history cni",
  ]).action(async (name: string, _flags: object, command: Command) => {
    const { api, org } = await connectToOrg(command);
    await printList(command, await api.bundles.revisions.query({ org, name }), revisionColumns, "None is kept.");
  });
}
