import type { Runtime } from "@airfield/domain";
import type { OpenRuntime } from "@airfield/reconciler";

export function runtimeOpener(embedded: Runtime | undefined): OpenRuntime {
  return (region) => {
    if (region.access === "embedded" && embedded !== undefined) return embedded;
    throw new Error(`This worker has no runtime for region ${region.name}.`);
  };
}
