import type { DatastoreMember, DatastoreTenant, DatastoreView } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  confirm,
  connect,
  details,
  leaf,
  print,
  printList,
  progress,
  RefusedInput,
  relativeTime,
  table,
  warn,
  wholeNumber,
  withResourceVersion,
  withYes,
} from "../frame/index.ts";

async function datastoreColumns(): Promise<Columns<DatastoreView>> {
  const { describeSize } = await import("@airfield/domain");
  return {
    Name: ({ name }) => name,
    State: ({ state }) => state,
    Health: ({ health }) => health.cause?.code ?? "Healthy",
    Region: ({ region }) => region ?? "any",
    Version: ({ health }) => health.version,
    Members: ({ health }) => health.members.length,
    Size: ({ health }) => describeSize(health),
    Tenants: ({ tenants, maxTenants }) => (maxTenants === null ? tenants : `${tenants} of ${maxTenants}`),
    Orphans: ({ orphans }) => orphans,
    Id: ({ id }) => id,
  };
}

const memberColumns: Columns<DatastoreMember> = {
  Member: ({ name }) => name,
  Leader: ({ leader }) => leader,
  Answers: ({ answers }) => answers,
  URLs: ({ urls }) => urls.join(" "),
};

const tenantColumns: Columns<DatastoreTenant> = {
  Cluster: ({ org, clusterName }) => `${org}/${clusterName}`,
  Id: ({ clusterId }) => clusterId,
  Prefix: ({ prefix }) => prefix,
  MiB: ({ storageBytes }) => Math.max(1, Math.ceil(storageBytes / 2 ** 20)),
  Deleting: ({ deleting }) => deleting,
};

export function warnAbout({ problem, warnings }: DatastoreView): void {
  warn(...(problem === null ? [] : [problem]), ...warnings);
}

function addReadCommands(parent: Command): void {
  leaf(parent, "list", "List datastores", ["airfield admin datastore list"]).action(
    async (_flags: object, command: Command) => {
      const page = await (await connect()).api.admin.datastores.list.query();
      await printList(
        command,
        page,
        await datastoreColumns(),
        "There is no datastore. Add one with `airfield admin datastore add`.",
      );
      warn(...page.items.flatMap(({ problem }) => problem ?? []));
    },
  );

  leaf(parent, "get <name>", "Show a datastore's health, members and clusters", [
    "airfield admin datastore get local",
  ]).action(async (datastore: string, _flags: object, command: Command) => {
    const store = await (await connect()).api.admin.datastores.get.query({ datastore });
    const summary = details({
      ...Object.fromEntries(Object.entries(await datastoreColumns()).map(([label, cell]) => [label, cell(store)])),
      Endpoints: store.endpoints.join(" "),
      "Credentials expire": relativeTime(store.credentialsExpireAt),
      "Wiped or replaced": relativeTime(store.health.replacedAt) ?? undefined,
    });
    // While the store is unhealthy, what is known of its members is old.
    const members = store.healthy ? [table(store.health.members, memberColumns)] : [];
    const tenants = store.clusters.length === 0 ? [] : [table(store.clusters, tenantColumns)];
    await print(command, store, () => [summary, ...members, ...tenants].join("\n\n"));
    warnAbout(store);
  });
}

export function addStoreCommands(parent: Command): void {
  addReadCommands(parent);

  const switches = {
    cordon: "Place no new clusters on a datastore",
    uncordon: "Put a cordoned or lost datastore back in service",
  };
  for (const verb of ["cordon", "uncordon"] as const) {
    leaf(parent, `${verb} <name>`, switches[verb], [`airfield admin datastore ${verb} local`]).action(
      async (datastore: string, _flags: object, command: Command) => {
        const store = await (await connect()).api.admin.datastores[verb].mutate({ datastore });
        await print(command, store, () => store.closedBecause ?? `Datastore ${store.name} takes new clusters.`);
      },
    );
  }

  withResourceVersion(
    leaf(parent, "limit <name> <tenants>", "Limit how many clusters a datastore takes", [
      "airfield admin datastore limit local 50",
      "airfield admin datastore limit local none",
    ]),
  ).action(
    async (datastore: string, tenants: string, { resourceVersion }: { resourceVersion?: string }, command: Command) => {
      if (!/^(\d{1,15}|none)$/.test(tenants)) throw new RefusedInput('tenants: Write a whole number, or "none".');
      const maxTenants = tenants === "none" ? null : wholeNumber(tenants);
      const store = await (await connect()).api.admin.datastores.limit.mutate({
        datastore,
        maxTenants,
        resourceVersion,
      });
      await print(
        command,
        store,
        () =>
          `Datastore ${store.name} takes ${maxTenants === null ? "any number of" : `up to ${maxTenants}`} clusters.`,
      );
    },
  );

  withResourceVersion(
    leaf(parent, "tie <name> [region]", "Keep a datastore for one region's clusters; without a region, untie it", [
      "airfield admin datastore tie east-1 east",
    ]),
  ).action(
    async (
      datastore: string,
      region: string | undefined,
      { resourceVersion }: { resourceVersion?: string },
      command: Command,
    ) => {
      const store = await (await connect()).api.admin.datastores.tie.mutate({
        datastore,
        region: region ?? null,
        resourceVersion,
      });
      await print(command, store, () => `Datastore ${store.name} serves ${store.region ?? "any region"}.`);
    },
  );

  withYes(
    leaf(parent, "remove <name>", "Remove a datastore that nothing uses, or declare one lost", [
      "airfield admin datastore remove east",
      "airfield admin datastore remove east --lost",
    ]),
  )
    .option("--lost", "if it is in use, declare it lost: deletions then stop waiting for it")
    .action(async (datastore: string, { lost }: { lost?: boolean }, command: Command) => {
      const { datastores } = (await connect()).api.admin;
      const { name, state, clusters, orphans } = await datastores.get.query({ datastore });
      const inUse = clusters.length + orphans > 0;
      if (lost && clusters.length > 0) progress(table(clusters, tenantColumns));
      if (!inUse) await confirm(command, `Remove datastore ${name}, and destroy the keys held for it?`);
      else if (lost) await confirm(command, `Declare datastore ${name} lost?`);
      else if (state !== "lost") progress(`To declare it lost: airfield admin datastore remove ${datastore} --lost`);
      const store = await datastores.remove.mutate({ datastore, lost });
      await print(command, store, () =>
        store.state === "removed"
          ? `Removed datastore ${name}.`
          : `Datastore ${name} is lost. Remove it again once no cluster or orphan names it.`,
      );
    });
}
