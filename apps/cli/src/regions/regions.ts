import type { RegionView } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  confirm,
  connect,
  details,
  leaf,
  print,
  printList,
  relativeTime,
  toYaml,
  warn,
  withYes,
} from "../frame/index.ts";

const columns: Columns<RegionView> = {
  Name: ({ name }) => name,
  State: ({ state }) => state,
  Health: ({ health }) => health.cause?.code ?? "Healthy",
  Access: ({ access }) => access,
  Version: ({ health }) => health.version,
  Clusters: ({ clusters, maxClusters }) => (maxClusters === null ? clusters : `${clusters} of ${maxClusters}`),
  Datastores: ({ datastores }) => datastores.join(",") || null,
  Orphans: ({ orphans }) => orphans,
  Id: ({ id }) => id,
};

export function warnAbout({ problem, delayedBecause, health }: RegionView): void {
  const trouble = problem ?? delayedBecause;
  warn(...(trouble === null ? [] : [trouble]), ...health.warnings);
}

export function addAdminCommands(parent: Command): void {
  leaf(parent, "list", "List regions with their health and load", ["airfield admin region list"]).action(
    async (_flags: object, command: Command) => {
      const page = await (await connect()).api.admin.regions.list.query();
      await printList(command, page, columns, "There is no region. Add one with `airfield admin region add`.");
      warn(...page.items.flatMap(({ problem }) => problem ?? []));
    },
  );

  leaf(parent, "get <name>", "Show a region and its settings", ["airfield admin region get east"]).action(
    async (name: string, _flags: object, command: Command) => {
      const region = await (await connect()).api.admin.regions.get.query({ region: name });
      const { health, settings } = region;
      const summary = details({
        ...Object.fromEntries(Object.entries(columns).map(([label, cell]) => [label, cell(region)])),
        Description: region.description || undefined,
        Server: health.server ?? undefined,
        Unschedulable: region.unschedulable || undefined,
        [region.healthy ? "Healthy since" : "Unhealthy since"]: relativeTime(health.since),
      });
      const yaml = settings === null ? "" : `\n\n${await toYaml(settings)}`;
      await print(command, region, () => summary + yaml);
      warnAbout(region);
    },
  );

  const switches = {
    cordon: "Place no new clusters in a region",
    uncordon: "Put a cordoned or lost region back in service",
  };
  for (const verb of ["cordon", "uncordon"] as const) {
    leaf(parent, `${verb} <name>`, switches[verb], [`airfield admin region ${verb} east`]).action(
      async (name: string, _flags: object, command: Command) => {
        const region = await (await connect()).api.admin.regions[verb].mutate({ region: name });
        await print(command, region, () => region.closedBecause ?? `Region ${region.name} takes new clusters.`);
      },
    );
  }

  withYes(
    leaf(parent, "remove <name>", "Remove a region that nothing uses, or declare one lost", [
      "airfield admin region remove east",
      "airfield admin region remove east --lost",
    ]),
  )
    .option("--lost", "if it is in use, declare it lost: deletions then stop waiting for it")
    .action(async (reference: string, { lost }: { lost?: boolean }, command: Command) => {
      const { regions } = (await connect()).api.admin;
      const { id, name, clusters, orphans } = await regions.get.query({ region: reference });
      if (clusters + orphans === 0) await confirm(command, `Remove region ${name}, and destroy its credentials?`);
      else if (lost) await confirm(command, `Declare region ${name} lost? Clusters in it: ${clusters}.`);
      const region = await regions.remove.mutate({ region: id, lost });
      await print(command, region, () =>
        region.state === "removed"
          ? `Removed region ${name}.`
          : `Region ${name} is lost. Remove it again once no cluster, orphan or datastore names it.`,
      );
    });
}
