import {
  defaultResources,
  formatMicros,
  formatSize,
  noCharge,
  noLimits,
  type PlanChange,
  type PlanView,
  parseCpuMillis,
  parseMebibytes,
  parseMicros,
  parseSize,
  refuseField,
} from "@airfield/domain";

const mebibytes = (count: number): string => formatSize(count * 2 ** 20);

function podField(
  label: string,
  flag: string,
  fallback: string,
): Record<"label" | "placeholder" | "flag" | "blank", string> {
  return { label, placeholder: fallback, flag, blank: fallback };
}

/** By the API's field, so that its refusals land beside the right box. `blank` is the CLI's word for an empty one. */
export const planFields = {
  "limits.clusters": { label: "Clusters", placeholder: "No limit", flag: "--clusters", blank: "unlimited" },
  "limits.replicas": { label: "Replicas, in all", placeholder: "No limit", flag: "--replicas", blank: "unlimited" },
  "limits.storageBytes": {
    label: "Storage, such as 2 GiB",
    placeholder: "No limit",
    flag: "--storage",
    blank: "unlimited",
  },
  "limits.backupBytes": {
    label: "Backups, such as 20 GiB",
    placeholder: "Ten times the storage",
    flag: "--backups",
    blank: "default",
  },
  "limits.versions": { label: "Versions, such as 1.33, 1.34", placeholder: "All", flag: "--versions", blank: "all" },
  "resources.cpuMillis": podField("CPU request of an API server's pod", "--cpu", `${defaultResources.cpuMillis}m`),
  "resources.memoryMiB": podField("Its memory request", "--memory", mebibytes(defaultResources.memoryMiB)),
  "resources.memoryLimitMiB": podField(
    "Its memory limit",
    "--memory-limit",
    mebibytes(defaultResources.memoryLimitMiB),
  ),
  "prices.replicaHourMicros": {
    label: "Price of a replica-hour",
    placeholder: "0.00",
    flag: "--replica-hour",
    blank: "0",
  },
  "prices.asleepHourMicros": {
    label: "Price of an hour asleep",
    placeholder: "0.00",
    flag: "--asleep-hour",
    blank: "0",
  },
  "prices.storageGibMonthMicros": {
    label: "Price of a GiB-month",
    placeholder: "0.00",
    flag: "--storage-gib-month",
    blank: "0",
  },
  "prices.currency": {
    label: "Currency",
    placeholder: noCharge.currency,
    flag: "--currency",
    blank: noCharge.currency,
  },
};

export type PlanField = keyof typeof planFields;
export type PlanTexts = Record<PlanField, string>;
export const planFieldNames = Object.keys(planFields) as PlanField[];

export function textsOf(
  { limits, prices, resources }: Pick<PlanView, "limits" | "prices" | "resources"> = {
    limits: noLimits,
    prices: noCharge,
    resources: defaultResources,
  },
): PlanTexts {
  const price = (micros: number): string => (micros === 0 ? "" : formatMicros(micros));
  return {
    "limits.clusters": String(limits.clusters ?? ""),
    "limits.replicas": String(limits.replicas ?? ""),
    "limits.storageBytes": limits.storageBytes === null ? "" : formatSize(limits.storageBytes),
    "limits.backupBytes": limits.backupBytes === null ? "" : formatSize(limits.backupBytes),
    "limits.versions": limits.versions?.join(", ") ?? "",
    "resources.cpuMillis": `${resources.cpuMillis}m`,
    "resources.memoryMiB": mebibytes(resources.memoryMiB),
    "resources.memoryLimitMiB": mebibytes(resources.memoryLimitMiB),
    "prices.replicaHourMicros": price(prices.replicaHourMicros),
    "prices.asleepHourMicros": price(prices.asleepHourMicros),
    "prices.storageGibMonthMicros": price(prices.storageGibMonthMicros),
    "prices.currency": prices.currency,
  };
}

/** Names only the fields that were `changed`. */
export function changeOf(changed: Partial<PlanTexts>): PlanChange {
  function read<Value, Blank>(
    field: PlanField,
    parse: (text: string) => Value | undefined,
    form: string,
    blank: Blank,
  ): Value | Blank | undefined {
    const text = changed[field]?.trim();
    if (text === undefined) return undefined;
    const value = text === "" ? blank : parse(text);
    if (value === undefined) throw refuseField(field, `Write ${form}, or leave it empty.`);
    return value;
  }
  const count = (field: PlanField): number | null | undefined =>
    read(field, (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined), "a whole number", null);
  const size = (field: PlanField): number | null | undefined =>
    read(field, parseSize, "a size such as 512 MiB or 2 GiB", null);
  const price = (field: PlanField): number | undefined => read(field, parseMicros, "a price such as 0.05", 0);
  const memory = (key: "memoryMiB" | "memoryLimitMiB"): number | undefined =>
    read(`resources.${key}`, parseMebibytes, "a size such as 512 MiB or 2 GiB", defaultResources[key]);
  return {
    resources: {
      cpuMillis: read("resources.cpuMillis", parseCpuMillis, "cores such as 0.5 or 500m", defaultResources.cpuMillis),
      memoryMiB: memory("memoryMiB"),
      memoryLimitMiB: memory("memoryLimitMiB"),
    },
    limits: {
      clusters: count("limits.clusters"),
      replicas: count("limits.replicas"),
      storageBytes: size("limits.storageBytes"),
      backupBytes: size("limits.backupBytes"),
      versions: read("limits.versions", (text) => text.match(/[^\s,]+/g) ?? undefined, "versions such as 1.34", null),
    },
    prices: {
      currency: read("prices.currency", (text) => text.toUpperCase(), "a code such as EUR", noCharge.currency),
      replicaHourMicros: price("prices.replicaHourMicros"),
      asleepHourMicros: price("prices.asleepHourMicros"),
      storageGibMonthMicros: price("prices.storageGibMonthMicros"),
    },
  };
}

export function flagsOf(changed: Partial<PlanTexts>): string[] {
  return planFieldNames.flatMap((field) => {
    const { flag, blank } = planFields[field];
    return changed[field] === undefined ? [] : [flag, changed[field].trim() || blank];
  });
}
