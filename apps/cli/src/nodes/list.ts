import type { NodeView } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  connectToOrg,
  fetchPages,
  leaf,
  printList,
  relativeTime,
  warn,
  withPaging,
} from "../frame/index.ts";

const columnsWith = (formerThings: (node: NodeView) => string[]): Columns<NodeView> => ({
  Name: ({ name }) => name,
  Status: ({ ready, unschedulable }) => `${ready ? "Ready" : "NotReady"}${unschedulable ? ",Cordoned" : ""}`,
  Version: ({ kubeletVersion }) => kubeletVersion,
  Address: ({ address }) => address,
  Joined: ({ createdAt }) => relativeTime(createdAt),
  "Depends on": (node) => formerThings(node).join(", "),
  Problems: ({ problems }) => problems.join(" "),
});

async function list(name: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const page = await fetchPages(command, (paging) => api.clusters.nodes.query({ org, name, ...paging }));
  const { formerThings } = await import("@airfield/domain");
  await printList(
    command,
    page,
    columnsWith(formerThings),
    `No node has joined. See \`airfield cluster join-command ${name}\`.`,
  );
  if (page.items.some((node) => formerThings(node).length > 0)) {
    warn(`Some nodes depend on what is being retired. See \`airfield cluster move-command ${name} --org ${org}\`.`);
  }
}

export function addNodeList(parent: Command): void {
  withPaging(leaf(parent, "nodes <name>", "List a cluster's nodes", ["airfield cluster nodes shop"])).action(list);
}
