import type { PlanChange, PlanView } from "@airfield/domain";
import type { Command } from "commander";
import {
  adminGroup,
  type Columns,
  confirm,
  connect,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  RefusedInput,
  table,
  withPaging,
  withResourceVersion,
  withYes,
} from "../frame/index.ts";

interface PlanFlags {
  clusters?: string;
  replicas?: string;
  storage?: string;
  backups?: string;
  versions?: string;
  cpu?: string;
  memory?: string;
  memoryLimit?: string;
  currency?: string;
  replicaHour?: string;
  asleepHour?: string;
  storageGibMonth?: string;
  default?: boolean;
  resourceVersion?: string;
}

function withPlanFlags(command: Command): Command {
  return command
    .option("--clusters <count>", 'the most clusters, or "unlimited"')
    .option("--replicas <count>", 'the most replicas over all clusters, or "unlimited"')
    .option("--storage <size>", 'the most storage over all clusters, such as 2GiB, or "unlimited"')
    .option("--backups <size>", 'the most that its backups may take, or "default" for ten times the storage')
    .option("--versions <list>", 'the minor versions allowed, such as 1.33,1.34, or "all"')
    .option("--cpu <cores>", "the CPU that each API server's pod requests, such as 0.5 or 500m")
    .option("--memory <size>", "the memory that it requests, such as 1GiB")
    .option("--memory-limit <size>", "the most memory that it may use")
    .option("--currency <code>", "the currency of the prices, such as EUR")
    .option("--replica-hour <price>", "the price of one replica for one hour, such as 0.05")
    .option("--asleep-hour <price>", "the price of one sleeping cluster for one hour")
    .option("--storage-gib-month <price>", "the price of one GiB for 730 hours")
    .option("--default", "start new organisations on this plan")
    .option("--no-default", "do not start new organisations on this plan");
}

function read(
  flag: string,
  text: string | undefined,
  parse: (text: string) => number | undefined,
  form: string,
): number | undefined {
  if (text === undefined) return undefined;
  const value = parse(text);
  if (value === undefined) throw new RefusedInput(`${flag}: ${JSON.stringify(text)} is not accepted. Write ${form}.`);
  return value;
}

async function changeOf(flags: PlanFlags): Promise<PlanChange> {
  const { parseCpuMillis, parseMebibytes, parseMicros, parseSize } = await import("@airfield/domain");
  const limit = (
    flag: string,
    text: string | undefined,
    parse: (text: string) => number | undefined,
    form: string,
  ): number | null | undefined => (text === "unlimited" ? null : read(flag, text, parse, `${form}, or "unlimited"`));
  const count = (text: string): number | undefined => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);
  const price = (flag: string, text?: string): number | undefined =>
    read(flag, text, parseMicros, "a price such as 0.05, with at most six decimals");
  return {
    isDefault: flags.default,
    limits: {
      clusters: limit("--clusters", flags.clusters, count, "a whole number"),
      replicas: limit("--replicas", flags.replicas, count, "a whole number"),
      storageBytes: limit("--storage", flags.storage, parseSize, "a size such as 512MiB or 2GiB"),
      backupBytes:
        flags.backups === "default"
          ? null
          : read("--backups", flags.backups, parseSize, 'a size such as 20GiB, or "default"'),
      versions: flags.versions === "all" ? null : flags.versions?.split(",").map((version) => version.trim()),
    },
    resources: {
      cpuMillis: read("--cpu", flags.cpu, parseCpuMillis, "cores such as 0.5 or 500m"),
      memoryMiB: read("--memory", flags.memory, parseMebibytes, "a size such as 512MiB"),
      memoryLimitMiB: read("--memory-limit", flags.memoryLimit, parseMebibytes, "a size such as 2GiB"),
    },
    prices: {
      currency: flags.currency,
      replicaHourMicros: price("--replica-hour", flags.replicaHour),
      asleepHourMicros: price("--asleep-hour", flags.asleepHour),
      storageGibMonthMicros: price("--storage-gib-month", flags.storageGibMonth),
    },
  };
}

async function planColumns(): Promise<Columns<PlanView>> {
  const { describeResources, formatMicros, formatSize } = await import("@airfield/domain");
  return {
    Name: (plan) => plan.name,
    Default: (plan) => plan.isDefault,
    Clusters: ({ limits }) => limits.clusters ?? "unlimited",
    Replicas: ({ limits }) => limits.replicas ?? "unlimited",
    Storage: ({ limits }) => (limits.storageBytes === null ? "unlimited" : formatSize(limits.storageBytes)),
    Backups: ({ limits }) => (limits.backupBytes === null ? "default" : formatSize(limits.backupBytes)),
    Versions: ({ limits }) => limits.versions?.join(",") ?? "all",
    Pod: ({ resources }) => describeResources(resources),
    "Replica-hour": ({ prices }) => `${formatMicros(prices.replicaHourMicros)} ${prices.currency}`,
    "Hour asleep": ({ prices }) => `${formatMicros(prices.asleepHourMicros)} ${prices.currency}`,
    "GiB-month": ({ prices }) => `${formatMicros(prices.storageGibMonthMicros)} ${prices.currency}`,
  };
}

function saving(verb: "create" | "update"): (name: string, flags: PlanFlags, command: Command) => Promise<void> {
  return async (name, flags, command) => {
    const [change, columns, { api }] = await Promise.all([changeOf(flags), planColumns(), connect()]);
    const { resourceVersion } = flags;
    const plan = await api.admin.plans[verb].mutate({
      name,
      ...change,
      ...(resourceVersion !== undefined && { resourceVersion }),
    });
    await print(command, plan, () => table([plan], columns));
  };
}

export function addPlanCommands(program: Command): void {
  const plans = group(adminGroup(program), "plan", "Define plans: limits and prices");
  withPlanFlags(
    leaf(plans, "create <name>", "Define a plan; what is left out is unlimited, or free", [
      "airfield admin plan create starter --clusters 5 --currency EUR --replica-hour 0.05 --default",
    ]),
  ).action(saving("create"));
  withPlanFlags(
    withResourceVersion(
      leaf(plans, "update <name>", "Change a plan; new prices apply from now on", [
        "airfield admin plan update starter --clusters unlimited",
      ]),
    ),
  ).action(saving("update"));

  withPaging(leaf(plans, "list", "List plans", ["airfield admin plan list"])).action(
    async (_flags: object, command: Command) => {
      const { api } = await connect();
      const page = await fetchPages(command, (input) => api.admin.plans.list.query(input));
      await printList(command, page, await planColumns(), "There are no plans, so nobody has limits.");
    },
  );

  withYes(
    leaf(plans, "delete <name>", "Delete a plan that nobody has", ["airfield admin plan delete starter --yes"]),
  ).action(async (name: string, _flags: object, command: Command) => {
    await confirm(command, `Delete plan ${name}?`);
    await print(
      command,
      await (await connect()).api.admin.plans.delete.mutate({ name }),
      () => `Deleted plan ${name}.`,
    );
  });
}
