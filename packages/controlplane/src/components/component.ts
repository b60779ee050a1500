import type { BundleFile, BundleProcess, ClusterSpec } from "@airfield/domain";
import type { Flags } from "../flags.ts";
import type { BundleInput } from "../input.ts";

export interface Component {
  binary: BundleProcess["binary"];
  /** The flags that follow from the spec alone, so that a restart can be foretold without any key. */
  settings(spec: ClusterSpec): Flags;
  /** The flags that follow from the cluster's keys and from where it runs. */
  wiring(input: BundleInput): Flags;
  /** Files that other files name, and no flag does. */
  indirectFiles(input: BundleInput): BundleFile[];
  env(spec: ClusterSpec): Record<string, string>;
  probes(spec: ClusterSpec): BundleProcess["probes"];
}
