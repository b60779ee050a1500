import type { ObjectResult, SetStatus } from "@airfield/domain";
import type { Command } from "commander";
import { type Columns, connectToOrg, fetchPages, leaf, print, printList, table, withPaging } from "../frame/index.ts";
import { awaitCheck } from "../sets/check.ts";
import { waitOf, withHealthyWait } from "../sets/standings.ts";

export const setColumns: Columns<Omit<SetStatus, "name">> = {
  State: ({ state }) => state,
  Applied: ({ applied, total }) => `${applied}/${total}`,
  Health: ({ health }) => health.state,
  Message: ({ message, health }) => message || health.message,
};

const namedSetColumns: Columns<SetStatus> = { Set: ({ name }) => name, ...setColumns };

const objectColumns: Columns<ObjectResult> = {
  Set: ({ set }) => set,
  Kind: ({ kind }) => kind,
  Namespace: ({ namespace }) => namespace,
  Name: ({ name }) => name,
  State: ({ state, leaving, helmHook }) => `${state}${leaving ? " (removing)" : ""}${helmHook ? " (Helm hook)" : ""}`,
  Health: ({ health }) => (health.state === "unknown" && health.message === "" ? null : health.state),
  Message: ({ message, health }) => [message, health.message].filter(Boolean).join(" "),
};

async function sets(name: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const page = await api.clusters.sets.query({ org, name });
  const whenEmpty = "Nothing is applied yet. That starts once the cluster is Ready.";
  await printList(command, page, namedSetColumns, whenEmpty);
}

async function objects(
  name: string,
  filter: { set?: string; failed?: boolean; ailing?: boolean },
  command: Command,
): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const { set, failed, ailing } = filter;
  const page = await fetchPages(command, (paging) =>
    api.clusters.objects.query({ org, name, set, failed, ailing, ...paging }),
  );
  await printList(
    command,
    page,
    objectColumns,
    `No object matches. \`airfield cluster addons ${name}\` lists the sets.`,
  );
}

async function sync(name: string, { skipHook }: { skipHook?: string }, command: Command): Promise<void> {
  const wait = await waitOf(command);
  const connection = await connectToOrg(command);
  const result = await connection.api.clusters.sync.mutate({ org: connection.org, name, skipHelmHook: skipHook });
  if (!wait) return print(command, result, () => `Queued. \`airfield cluster addons ${name}\` shows the result.`);
  const items = await awaitCheck(connection, { cluster: name, check: result.check }, wait);
  await print(command, { ...result, items }, () => table(items, namedSetColumns));
}

export function addResults(parent: Command): void {
  leaf(parent, "addons <name>", "Show how a cluster's add-ons and bundles stand", [
    "airfield cluster addons shop",
  ]).action(sets);
  withPaging(
    leaf(parent, "objects <name>", "List the result for each object that Airfield keeps in a cluster", [
      "airfield cluster objects shop --set bundle/cni --failed",
    ]),
  )
    .option("--set <set>", "only those of one set, such as coredns or bundle/NAME")
    .option("--failed", "only conflicts, and rejected and blocked objects")
    .option("--ailing", "only those, and objects that are not healthy")
    .action(objects);
  const check = leaf(parent, "sync <name>", "Repair drift and retry failed objects now", [
    "airfield cluster sync shop",
    "airfield cluster sync shop --healthy",
  ]).option("--skip-hook <bundle>", "let this bundle go on without the Helm hook that holds it up");
  withHealthyWait(check, "this check has found every object applied", "every add-on and bundle is healthy").action(
    sync,
  );
}
