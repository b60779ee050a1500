import { isRecord } from "@airfield/domain";

const addons = [
  { kamaji: "spec.addons.coreDNS", field: "spec.addons.coreDns", name: "coredns", upstream: "registry.k8s.io/coredns" },
  { kamaji: "spec.addons.kubeProxy", field: "spec.addons.kubeProxy", name: "kube-proxy", upstream: "registry.k8s.io" },
];

export const addonFields: readonly string[] = addons.map(({ kamaji }) => kamaji);
export const addonTargets: readonly string[] = addons.flatMap(({ field }) => [`${field}.enabled`, `${field}.image`]);

/** Kamaji installs exactly the add-ons that a manifest names. Both maps are keyed by Airfield's field. */
export function translateAddons(
  given: Map<string, unknown>,
  { values, origins, warnings }: { values: Map<string, unknown>; origins: Map<string, string>; warnings: string[] },
): void {
  for (const { kamaji, field, name, upstream } of addons) {
    const settings = given.get(kamaji);
    origins.set(field, kamaji);
    origins.set(`${field}.image`, kamaji);
    if (!isRecord(settings)) {
      // Anything but an object is passed on, to be refused.
      values.set(field, settings ?? { enabled: false });
      continue;
    }
    const { imageRepository, imageTag, ...unknown } = settings;
    const image = `${imageRepository || upstream}/${name}${imageTag ? `:${imageTag}` : ""}`;
    values.set(field, { enabled: true, image: imageRepository || imageTag ? image : null });
    if (Object.keys(unknown).length > 0) warnings.push(`${kamaji}: All but imageRepository and imageTag is ignored.`);
  }
}
