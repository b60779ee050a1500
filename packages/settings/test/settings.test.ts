import { expect, it } from "vitest";
import { readTunableSettings, readWebSettings } from "../src/index.ts";

it("reads durations as seconds and names in their canonical form, and takes an empty value as unset", () => {
  const environment = {
    AIRFIELD_HOSTNAME_GRACE: "1h30m",
    AIRFIELD_BASE_DOMAIN: "K8s.Example.Test.",
    AIRFIELD_LEASE_DURATION: "",
  };
  expect(readTunableSettings(environment)).toMatchObject({
    AIRFIELD_HOSTNAME_GRACE: 5400,
    AIRFIELD_BASE_DOMAIN: "k8s.example.test",
    AIRFIELD_LEASE_DURATION: 10,
  });
});

it.each([
  ["AIRFIELD_CERTIFICATE_LIFETIME", "soon", "Write a duration"],
  ["AIRFIELD_CERTIFICATE_LIFETIME", "1s", "at least 10s"],
  ["AIRFIELD_WORKER_CONCURRENCY", "0", "at least 1"],
  ["AIRFIELD_BASE_DOMAIN", "192.0.2.1", "DNS name"],
])("refuses %s=%s by name", (name, value, remedy) => {
  expect(() => readTunableSettings({ [name]: value })).toThrow(new RegExp(`^${name}: .*${remedy}`));
});

it("names a required setting that is missing", () => {
  expect(() => readWebSettings({})).toThrow(/AIRFIELD_DATABASE_URL: /);
});
