import { expect, it } from "vitest";
import { fitsWarmSpec, parseClusterSpec } from "../src/index.ts";

const fits = (spec: object) => fitsWarmSpec(parseClusterSpec({}).spec, parseClusterSpec(spec).spec);

it.each([
  {},
  { version: "1.34", timeZone: "UTC" },
  { endpoint: { hostname: "shop.example.test", extraSans: ["a.example.test"], allowedCidrs: ["192.0.2.0/24"] } },
  { addons: { coreDns: { enabled: false } } },
  { deletion: { protected: true } },
])("lets %j claim a pooled plane", (spec) => expect(fits(spec)).toBe(true));

it.each([
  { version: "1.33" },
  { replicas: 2 },
  { timeZone: "Europe/Berlin" },
  { network: { podCidrs: ["10.10.0.0/16"] } },
  { extraArgs: { scheduler: ["--v=2"] } },
])("sends %j down the cold path", (spec) => expect(fits(spec)).toBe(false));

it("sends Konnectivity down the cold path, unlike the other add-ons", () => {
  const { spec } = parseClusterSpec({});
  const konnectivity = { ...spec.addons.konnectivity, enabled: true };
  expect(fitsWarmSpec(spec, { ...spec, addons: { ...spec.addons, konnectivity } })).toBe(false);
});
