import type { Repositories } from "@airfield/db";
import { heldMessage } from "@airfield/domain";

/**
 * Makes a change to rights or authors, and records each hold that it begins or ends. The organisations are locked.
 * The events come last, since a worker takes a cluster's lock before the event counter's.
 */
export async function withHoldEvents<Result>(
  tx: Repositories,
  organizationIds: readonly string[],
  change: () => Promise<Result>,
): Promise<Result> {
  const before = await tx.bundles.authorships(organizationIds);
  const heldIds = new Set(before.flatMap(({ id, hold }) => (hold === null ? [] : id)));
  const result = await change();
  for (const bundle of before.length > 0 ? await tx.bundles.authorships(organizationIds) : []) {
    const { id, name, organizationId, authorName, hold } = bundle;
    const data = { bundleId: id, bundleName: name };
    if (hold !== null && !heldIds.has(id)) {
      const message = `Bundle ${name} is held. ${heldMessage(bundle)}`;
      await tx.events.append(organizationId, "bundle.held", message, { ...data, reason: hold });
    } else if (hold === null && heldIds.has(id)) {
      const message = `Bundle ${name} is no longer held. Its author is ${authorName}.`;
      await tx.events.append(organizationId, "bundle.resumed", message, data);
    }
  }
  return result;
}
