import { expect, it } from "vitest";
import { fitsPlane, parseClusterSpec } from "../src/index.ts";

const fits = (spec: object) => fitsPlane(parseClusterSpec({}).spec, parseClusterSpec(spec).spec);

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
  { addons: { konnectivity: { enabled: true, serverAddress: "tunnel.example.test:8132" } } },
])("sends %j down the cold path", (spec) => expect(fits(spec)).toBe(false));
