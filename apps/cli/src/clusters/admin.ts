import type { Command } from "commander";
import { adminGroup, connect, fetchPages, group, leaf, printList, withPaging } from "../frame/index.ts";
import { certificateColumns, clusterColumns } from "./describe.ts";
import { type ClusterSearch, withClusterSearch } from "./read.ts";

async function listClusters({ search, phase }: ClusterSearch, command: Command): Promise<void> {
  const { api } = await connect();
  const clusters = await fetchPages(command, (page) => api.admin.clusters.list.query({ search, phase, ...page }));
  await printList(command, clusters, { Org: ({ org }) => org, ...clusterColumns }, "No cluster matches.");
}

async function listCertificates(_flags: object, command: Command): Promise<void> {
  const { api } = await connect();
  const certificates = await fetchPages(command, (page) => api.admin.certificates.list.query(page));
  await printList(
    command,
    certificates,
    { Cluster: ({ org, clusterName }) => `${org}/${clusterName}`, ...certificateColumns },
    "There are no certificates.",
  );
}

export function addFleetCommands(program: Command): void {
  const clusters = group(adminGroup(program), "cluster", "Every organisation's clusters");
  withClusterSearch(
    leaf(clusters, "list", "List every organisation's clusters", ["airfield admin cluster list --phase Degraded"]),
  ).action(listClusters);
  const certificates = group(adminGroup(program), "certificate", "Every cluster's certificates");
  withPaging(
    leaf(certificates, "list", "List certificates, soonest expiry first", [
      "airfield admin certificate list --limit 20",
    ]),
  ).action(listCertificates);
}
