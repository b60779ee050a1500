import { z } from "zod";

const maxLabels = 256;
const dnsLabel = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const labelWord = "[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?";
const labelWordRule = 'up to 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit';

export const clusterName = z
  .string()
  .regex(
    new RegExp(`^${dnsLabel}$`),
    'A name has 1 to 63 lower-case letters, digits and "-", and starts and ends with a letter or digit, as in "shop-2".',
  );

const labelKey = z
  .string()
  .regex(
    new RegExp(`^(?:(?=[^/]{1,253}/)${dnsLabel}(?:\\.${dnsLabel})*/)?${labelWord}$`),
    `A label's key has ${labelWordRule}. A DNS name and "/" may come before it.`,
  );

const labelValue = z.string().regex(new RegExp(`^(?:${labelWord})?$`), `A label's value has ${labelWordRule}.`);

export const clusterLabels = z
  .record(labelKey, labelValue)
  .refine((labels) => Object.keys(labels).length <= maxLabels, `A cluster has at most ${maxLabels} labels.`);

/** Null removes a label. */
export const labelChanges = z.record(labelKey, labelValue.nullable());

/** The changes that lead from one set of labels to another. */
export function labelChangesBetween(
  before: Record<string, string>,
  after: Record<string, string>,
): Record<string, string | null> {
  const removed = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  const set = Object.entries(after).filter(([key, value]) => before[key] !== value);
  return Object.fromEntries([...removed.map((key) => [key, null]), ...set]);
}
