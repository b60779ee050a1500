import { dependenceMessage, heldMessage, refuseField, refuseFields } from "@airfield/domain";
import { expect, it } from "vitest";
import { describeError, fieldError } from "../src/api/errors.ts";

const shop = { name: "shop", organizationName: "acme" };

it("names fields by their labels, and leaves out those that the form shows itself", () => {
  const refusal = refuseFields([
    { field: "spec.endpoint.allowedCidrs[1]", message: "This is no range." },
    { field: "waveSize", message: "At most 100." },
    { field: "name", message: "It is taken." },
    { field: "", message: "Wait for that, or set spec.version back." },
  ]);
  expect(describeError(refusal, { fields: ["name"] }).split("\n")).toEqual([
    "Allowed ranges: This is no range.",
    "Wave size: At most 100.",
    "Wait for that, or set “Kubernetes version” back.",
  ]);
});

it.each([
  dependenceMessage(shop, [{ name: "node-1" }], "the old CA"),
  heldMessage({ name: "cni", authorName: "A key", deletedAt: null, hold: "key_revoked" }),
  "To go on without it, use `airfield cluster sync shop --skip-hook web`.",
  "To delete it and make it anew, run: airfield bundle update web --replace DaemonSet/default/agent",
  "To rotate, wake it with `airfield cluster wake shop --wait`.",
])("gives a way out that needs no command: %s", (message) => {
  expect(describeError(new Error(message))).not.toMatch(/airfield|--|`/);
  expect(fieldError(refuseField("name", message), "name")).toBe(describeError(new Error(message)));
});

it("keeps the paths of a manifest, and what the user typed", () => {
  const refusal = refuseField("spec.replicas", "This differs from spec.version.");
  expect(describeError(refusal, { verbatim: true })).toBe(refusal.message);
  expect(fieldError(refuseField("manifest", "Check spec.replicas."), "manifest")).toBe("Check spec.replicas.");
  expect(describeError(new Error('"spec.version" is no hostname.'))).toBe('"spec.version" is no hostname.');
});
