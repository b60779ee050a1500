import type { PlatformEvent } from "@airfield/domain";
import { type Command, Option } from "commander";
import {
  type Columns,
  connectToOrg,
  fetchPages,
  globalFlags,
  group,
  leaf,
  type OrgConnection,
  oneLine,
  printList,
  printRaw,
  toYaml,
  withPaging,
} from "../frame/index.ts";

interface EventFlags {
  cluster?: string;
  type?: string;
  newestFirst?: boolean;
  follow?: boolean;
  cursor?: string;
}

const columns: Columns<PlatformEvent> = {
  Sequence: ({ sequence }) => sequence,
  Time: ({ timestamp }) => timestamp.replace(/\.\d+Z$/, "Z"),
  Type: ({ type }) => type,
  Cluster: ({ data }) => (typeof data.clusterName === "string" ? data.clusterName : data.clusterId),
  Message: ({ data }) => data.message,
};

/** A deleted cluster has only its id left. */
async function clusterIdOf({ api, org }: OrgConnection, nameOrId: string): Promise<string> {
  const { failureOf } = await import("@airfield/client");
  try {
    return (await api.clusters.get.query({ org, name: nameOrId })).id;
  } catch (error) {
    if (failureOf(error)?.status === 404 && /^c[a-z0-9]{19}$/.test(nameOrId)) return nameOrId;
    throw error;
  }
}

async function printEvent(command: Command, event: PlatformEvent): Promise<void> {
  const { output } = globalFlags(command);
  if (output === "json") return printRaw(JSON.stringify(event));
  if (output === "yaml") return printRaw(`---\n${await toYaml(event)}`);
  const cells = Object.values(columns).map((cell) => cell(event) ?? "-");
  printRaw(oneLine(cells.join("   ")));
}

async function listEvents(flags: EventFlags, command: Command): Promise<void> {
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const { type } = flags;
  const clusterId = flags.cluster === undefined ? undefined : await clusterIdOf(connection, flags.cluster);
  const order = flags.newestFirst ? "desc" : "asc";
  const events = await fetchPages(command, (page) => api.events.list.query({ org, clusterId, type, order, ...page }));
  if (!flags.follow) return printList(command, events, columns, "There are no such events.");

  for (const event of events.items) await printEvent(command, event);
  const { updatesOf } = await import("@airfield/client");
  let lastEventId = String(events.items.at(-1)?.sequence ?? flags.cursor ?? 0);
  const updates = updatesOf<{ id: string; data: { type: string; event?: PlatformEvent } }>((observer) =>
    api.live.organization.subscribe({ org, lastEventId }, observer),
  );
  for await (const {
    id,
    data: { event },
  } of updates) {
    lastEventId = id;
    if (event === undefined || (type && event.type !== type)) continue;
    if (clusterId === undefined || event.data.clusterId === clusterId) await printEvent(command, event);
  }
}

export function addEventCommands(program: Command): void {
  const events = group(program, "event", "What has happened in an organisation");
  const list = leaf(events, "list", "List events, oldest first", [
    "airfield event list --newest-first --limit 20",
    "airfield event list --cluster shop --follow",
    "airfield event list --type cluster.ready -o json",
  ]);
  withPaging(list)
    .option("--cluster <name>", "only this cluster's; give the id of a deleted one")
    .option("--type <type>", "only this type, such as cluster.ready")
    .option("--newest-first", "reverse the order")
    .addOption(
      new Option("--follow", "go on printing new events; JSON is one event per line").conflicts([
        "limit",
        "newestFirst",
      ]),
    )
    .action(listEvents);
}
