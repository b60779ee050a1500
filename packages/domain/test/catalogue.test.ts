import { describe, expect, it } from "vitest";
import { choiceIssues, entriesFor, noChoice, parseClusterSpec, withDefaults } from "../src/index.ts";

const offersWith = (policies = {}) =>
  ["calico", "flannel", "certs", "metrics"].map((name, index) => ({
    name,
    cni: index < 2,
    policy: policies[name] ?? "optional",
  }));
const choice = (addons) => parseClusterSpec({ addons }).spec.addons;
const faults = (before, after, policies) =>
  choiceIssues(choice(before), choice(after), offersWith(policies)).map(({ field, message }) => `${field}: ${message}`);

describe("a cluster's choice from the catalogue", () => {
  it("has one spelling, and names only", () => {
    expect(choice({ cni: " Flannel ", catalogue: { b: false, a: true, c: null } })).toMatchObject({
      cni: "flannel",
      catalogue: { a: true, b: false },
    });
    expect(choice({ cni: "" }).cni).toBeNull();
    expect(() => choice({ cni: "a/b" })).toThrow(/^spec.addons.cni: "a\/b" is not the name of an entry/);
    expect(() => choice({ catalogue: { "a b": true } })).toThrow(/^spec.addons.catalogue: "a b" is not the name/);
  });

  it("takes the defaults that it does not decline", () => {
    const offers = offersWith({ flannel: "default", certs: "default", metrics: "enforced" });
    expect(withDefaults(noChoice, offers)).toEqual({ cni: "flannel", catalogue: { certs: true } });
    const declined = { cni: "none", catalogue: { certs: false } };
    expect(withDefaults(declined, offers)).toEqual(declined);
    expect(entriesFor(declined, offers)).toEqual(["metrics"]);
  });

  it("is refused with the choices when it names what is not there, or is of the other kind", () => {
    expect(faults({}, { cni: "metrics", catalogue: { flannel: true, metric: false } })).toEqual([
      'spec.addons.cni: The catalogue has no CNI "metrics". The choices are: calico, flannel, none.',
      "spec.addons.catalogue.flannel: flannel is a CNI. Choose it with spec.addons.cni.",
      'spec.addons.catalogue.metric: The catalogue has no entry "metric". The choices are: certs, metrics.',
    ]);
  });

  it("may keep, or turn off, what has left the catalogue", () => {
    const had = { cni: "gone", catalogue: { lost: true } };
    expect(faults(had, had)).toEqual([]);
    expect(faults(had, { cni: "none", catalogue: { lost: false } })).toEqual([]);
  });

  it("loses its CNI only by saying none", () => {
    expect(faults({ cni: "flannel" }, {})).toEqual([expect.stringContaining("To remove it, write none")]);
    expect(faults({ cni: "flannel" }, { cni: "none" })).toEqual([]);
  });

  it("cannot turn off what is enforced, but is not refused for having done so before", () => {
    const [off, policies] = [{ catalogue: { metrics: false } }, { metrics: "enforced" }];
    expect(faults({}, off, policies)).toEqual([expect.stringContaining("cannot be turned off")]);
    expect(faults(off, off, policies)).toEqual([]);
    expect(entriesFor(choice(off), offersWith(policies))).toEqual(["metrics"]);
  });

  it("is never given an enforced CNI beside its own network, and can move to it", () => {
    const policies = { calico: "enforced" };
    expect(entriesFor(choice({ cni: "flannel" }), offersWith(policies))).toEqual(["flannel"]);
    expect(entriesFor(noChoice, offersWith(policies))).toEqual([]);
    const refused = [expect.stringContaining("enforces the CNI calico")];
    expect(faults({}, { cni: "flannel" }, policies)).toEqual(refused);
    expect(faults({}, { cni: "none" }, policies)).toEqual(refused);
    expect(faults({ cni: "calico" }, { cni: "none" }, policies)).toEqual(refused);
    expect(faults({ cni: "flannel" }, { cni: "none" }, policies)).toEqual([]);
    expect(faults({ cni: "none" }, { cni: "calico" }, policies)).toEqual([]);
  });
});
