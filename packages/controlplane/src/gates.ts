import type { ClusterSpec } from "@airfield/domain";
import { entriesOf } from "./catalogue.ts";
import { minorOf } from "./version.ts";

/** By gate and minor, the API that Kubernetes leaves off although the gate's components wait for it. */
const gateApis: Record<string, { group: string; versions: Record<number, string> }> = {
  ClusterTrustBundle: {
    group: "certificates.k8s.io",
    versions: { 30: "v1alpha1", 31: "v1alpha1", 32: "v1alpha1", 33: "v1beta1", 34: "v1beta1" },
  },
  CoordinatedLeaderElection: {
    group: "coordination.k8s.io",
    versions: { 31: "v1alpha1", 32: "v1alpha2", 33: "v1beta1", 34: "v1beta1" },
  },
  DRADeviceTaints: { group: "resource.k8s.io", versions: { 33: "v1alpha3", 34: "v1alpha3" } },
  DynamicResourceAllocation: {
    group: "resource.k8s.io",
    versions: { 30: "v1alpha2", 31: "v1alpha3", 32: "v1beta1", 33: "v1beta1" },
  },
  MultiCIDRServiceAllocator: { group: "networking.k8s.io", versions: { 30: "v1alpha1", 31: "v1beta1", 32: "v1beta1" } },
  MutatingAdmissionPolicy: {
    group: "admissionregistration.k8s.io",
    versions: { 32: "v1alpha1", 33: "v1alpha1", 34: "v1beta1" },
  },
  PodCertificateRequest: { group: "certificates.k8s.io", versions: { 34: "v1alpha1" } },
  StorageVersionAPI: {
    group: "internal.apiserver.k8s.io",
    versions: { 30: "v1alpha1", 31: "v1alpha1", 32: "v1alpha1", 33: "v1alpha1", 34: "v1alpha1" },
  },
  StorageVersionMigrator: {
    group: "storagemigration.k8s.io",
    versions: { 30: "v1alpha1", 31: "v1alpha1", 32: "v1alpha1", 33: "v1alpha1", 34: "v1alpha1" },
  },
  VolumeAttributesClass: {
    group: "storage.k8s.io",
    versions: { 30: "v1alpha1", 31: "v1beta1", 32: "v1beta1", 33: "v1beta1" },
  },
};

/** Undefined for a gate that the version lacks or has locked. */
export function isGateOn({ featureGates, version }: ClusterSpec, gate: string): boolean | undefined {
  const onBy = entriesOf("featureGates", version).get(gate);
  return onBy === undefined ? undefined : (featureGates[gate] ?? (onBy === "on" || featureGates[onBy] === true));
}

/** Each API as `--runtime-config` names it, with a gate that needs it. */
export function apisOfGates(spec: ClusterSpec): Map<string, string> {
  const needed = Object.entries(gateApis).flatMap(([gate, { group, versions }]) => {
    const version = versions[minorOf(spec.version)];
    return version !== undefined && isGateOn(spec, gate) ? [[`${group}/${version}`, gate] as const] : [];
  });
  return new Map(needed);
}
