const deployment = "spec.controlPlane.deployment";
const network = "spec.networkProfile";

/** Kamaji's fields with the Airfield field that each one fills. Of two that fill the same one, the first wins. */
export const mappedFields: Readonly<Record<string, string>> = {
  "metadata.name": "metadata.name",
  "metadata.namespace": "namespace",
  "metadata.labels": "metadata.labels",
  "spec.dataStore": "datastore",
  "spec.kubernetes.version": "spec.version",
  "spec.kubernetes.admissionControllers": "spec.admissionPlugins.enable",
  [`${deployment}.replicas`]: "spec.replicas",
  [`${deployment}.extraArgs.apiServer`]: "spec.extraArgs.apiServer",
  [`${deployment}.extraArgs.controllerManager`]: "spec.extraArgs.controllerManager",
  [`${deployment}.extraArgs.scheduler`]: "spec.extraArgs.scheduler",
  "spec.controlPlane.ingress.hostname": "spec.endpoint.hostname",
  "spec.controlPlane.gateway.hostname": "spec.endpoint.hostname",
  [`${network}.certSANs`]: "spec.endpoint.extraSans",
  [`${network}.loadBalancerSourceRanges`]: "spec.endpoint.allowedCidrs",
  [`${network}.serviceCidrs`]: "spec.network.serviceCidrs",
  [`${network}.serviceCidr`]: "spec.network.serviceCidrs",
  [`${network}.podCidrs`]: "spec.network.podCidrs",
  [`${network}.podCidr`]: "spec.network.podCidrs",
  [`${network}.dnsServiceIPs`]: "spec.network.dnsServiceIps",
  [`${network}.clusterDomain`]: "spec.network.clusterDomain",
};

/** Addresses that Kamaji puts in the certificate. They are added to `spec.endpoint.extraSans`. */
export const addressFields: readonly string[] = [`${network}.address`, `${network}.advertiseAddress`];

export const addressTypesField = "spec.kubernetes.kubelet.preferredAddressTypes";

function under(parent: string, names: string): string[] {
  return names.split(/\s+/).map((name) => `${parent}.${name}`);
}

/** Kamaji's other fields, by the reason why they have no effect here. */
export const ignoredFields: readonly { reason: string; fields: string[] }[] = [
  {
    reason: "These describe the object in Kamaji's management cluster.",
    fields: [
      "status",
      ...under(
        "metadata",
        `annotations uid resourceVersion generation generateName selfLink creationTimestamp deletionTimestamp
        deletionGracePeriodSeconds finalizers ownerReferences managedFields`,
      ),
    ],
  },
  {
    reason: "Airfield decides how and where control planes run.",
    fields: under(
      deployment,
      `registrySettings nodeSelector runtimeClassName strategy tolerations affinity topologySpreadConstraints resources
      additionalMetadata podAdditionalMetadata additionalInitContainers additionalContainers additionalVolumes
      additionalVolumeMounts probes serviceAccountName automountServiceAccountToken containerSecurityContexts
      podSecurityContext`,
    ),
  },
  {
    reason: "Airfield's router exposes every cluster.",
    fields: [
      ...under(
        "spec.controlPlane",
        `service.serviceType service.additionalMetadata service.additionalPorts service.allocateLoadBalancerNodePorts
        ingress.ingressClassName ingress.additionalMetadata gateway.parentRefs gateway.additionalMetadata`,
      ),
      ...under(network, "loadBalancerClass allowAddressAsExternalIP"),
    ],
  },
  {
    reason: "Kubeconfigs use the router's port, unless the hostname has one.",
    fields: [`${network}.port`],
  },
  {
    reason: "Airfield keeps each cluster in one etcd, under a prefix and a user of its own.",
    fields: [...under("spec", "dataStoreSchema dataStoreUsername dataStoreOverrides"), `${deployment}.extraArgs.kine`],
  },
  {
    reason: "Airfield does not block writes on request.",
    fields: ["spec.writePermissions"],
  },
  {
    reason:
      "Nodes get Airfield's kubelet configuration, with the systemd cgroup driver. Change it with kubeadm's --patches.",
    fields: under("spec.kubernetes.kubelet", "cgroupfs configurationJSONPatches"),
  },
  {
    reason: "Airfield runs no Konnectivity server, so the API server dials nodes directly.",
    fields: ["spec.addons.konnectivity"],
  },
];

/** Admission plugins that Kamaji's schema allows, but that Kubernetes has removed. */
export const removedPlugins: readonly string[] = [
  "DenyEscalatingExec",
  "DenyExecOnPrivileged",
  "PersistentVolumeLabel",
  "PodSecurityPolicy",
  "SecurityContextDeny",
];
