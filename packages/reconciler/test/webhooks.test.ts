import { expect, it } from "vitest";
import { concernsNodes, describeRules } from "../src/tenant/webhooks.ts";

it.each([
  [["*"], ["*"], ["*"], true, "every write to every resource"],
  [["UPDATE"], [""], ["*/status"], true, "UPDATE of */status"],
  [["CREATE"], [""], ["pods", "services"], true, "CREATE of pods, services"],
  [["DELETE"], [""], ["pods"], false, "DELETE of pods"],
  [["*"], ["apps"], ["*/*"], false, "every write to every resource in apps"],
  [["CREATE"], [""], ["pods/eviction", "a\0b"], false, "CREATE of pods/eviction, a b"],
])("says what a rule on %j in %j of %j blocks", (operations, apiGroups, resources, needed, words) => {
  const webhook = { rules: [{ operations, apiGroups, resources }] };
  expect([concernsNodes(webhook), describeRules(webhook)]).toEqual([needed, words]);
});
