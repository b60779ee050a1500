import type { PoolView } from "@airfield/domain";
import type { Command } from "commander";
import {
  adminGroup,
  type Columns,
  connect,
  group,
  leaf,
  patienceOf,
  print,
  printList,
  RefusedInput,
  warn,
  withResourceVersion,
  withWait,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

function noteOn({ holdup, planes }: PoolView): string {
  return holdup ?? planes.find(({ message }) => message !== "")?.message ?? "";
}

const columns: Columns<PoolView> = {
  Region: ({ region }) => region,
  Version: ({ version }) => version,
  Ready: ({ ready, size }) => `${ready}/${size}`,
  "Claimed in 24h": ({ claimedLastDay }) => claimedLastDay,
  Note: noteOn,
};

function pending(pool: PoolView): string | undefined {
  const { ready, size, planes } = pool;
  if (ready === size && planes.length === size) return undefined;
  return `${ready} of ${planes.length} control planes are ready, and ${size} are wanted. ${noteOn(pool)}`.trim();
}

export function addPoolCommands(program: Command): void {
  const parent = group(adminGroup(program), "pool", "Keep control planes running, for creates to claim");

  leaf(parent, "list", "List the warm pools", ["airfield admin pool list"]).action(
    async (_flags: object, command: Command) => {
      const page = await (await connect()).api.admin.pools.list.query();
      await printList(command, page, columns, "There is no warm pool. Start one with `airfield admin pool set 1`.");
    },
  );

  withResourceVersion(
    withWait(
      leaf(parent, "set <size>", "Set how many unclaimed control planes to keep", [
        "airfield admin pool set 3",
        "airfield admin pool set 2 --version 1.33 --region east --wait",
        "airfield admin pool set 0",
      ]),
      "the pool has that many ready",
    ),
  )
    .option("--version <version>", "the Kubernetes version (default: that of a new cluster)")
    .option("--region <name>", "the region, if there are several")
    .action(
      async (
        size: string,
        { version, region, resourceVersion }: { version?: string; region?: string; resourceVersion?: string },
        command: Command,
      ) => {
        if (!/^\d{1,15}$/.test(size)) throw new RefusedInput("size: Write a whole number. 0 empties the pool.");
        const patience = await patienceOf(command);
        const { pools } = (await connect()).api.admin;
        const { warnings, ...set } = await pools.set.mutate({ region, version, size: Number(size), resourceVersion });
        warn(...warnings);
        const read = async (): Promise<PoolView> =>
          (await pools.list.query()).items.find(
            (each) => each.region === set.region && each.version === set.version,
          ) ?? {
            ...set,
            size: 0,
            ready: 0,
            planes: [],
          };
        const pool = await pollWhile(set, read, patience, pending);
        await print(
          command,
          pool,
          () => `The pool of Kubernetes ${pool.version} in ${pool.region}: ${pool.ready} of ${pool.size} ready.`,
        );
      },
    );
}
