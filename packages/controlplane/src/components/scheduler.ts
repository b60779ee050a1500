import { minorOf } from "../version.ts";
import type { Component } from "./component.ts";
import { apiClientWiring, leafFile, sharedSettings } from "./shared.ts";

export const scheduler: Component = {
  binary: "kube-scheduler",
  settings: sharedSettings,
  wiring: (input) => apiClientWiring(input, "scheduler"),
  indirectFiles: (input) => [leafFile(input, "scheduler")],
  env: () => ({ TZ: "UTC" }),
  probes: (spec) => ({ ready: minorOf(spec.version) >= 31 ? "/readyz" : "/healthz", live: "/healthz" }),
};
