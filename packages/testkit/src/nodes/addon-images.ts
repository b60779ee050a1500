import { coreDnsImage, kubeProxyImage } from "@airfield/controlplane";
import { parseClusterSpec } from "@airfield/domain";
import { kubernetesBinary, pins } from "@airfield/local";
import type { Image } from "./images.ts";
import { iptablesPrograms } from "./node-folder.ts";
import { coreDnsBinary, iptablesFiles } from "./tools.ts";

/** The `spec.addons` that a confined node can run: a user namespace may not size the kernel's connection table. */
export const confinedAddons = {
  coreDns: { replicas: 1 },
  kubeProxy: { conntrack: { maxPerCore: 0, tcpEstablishedTimeout: "0", tcpCloseWaitTimeout: "0" } },
};

/** kube-proxy and CoreDNS, under the names that a cluster of this version asks for. */
export function addonImages(version: string = pins.kubernetes.default): Image[] {
  const input = { spec: parseClusterSpec({ version }).spec, version };
  const kubeProxy = "/usr/local/bin/kube-proxy";
  const wrappers = iptablesPrograms.map((name) => [
    `/usr/sbin/${name}`,
    `#!/bin/sh\nexec xtables-nft-multi ${name} "$@"\n`,
  ]);
  return [
    { name: coreDnsImage(input), files: { "/coredns": coreDnsBinary }, entrypoint: ["/coredns"] },
    {
      name: kubeProxyImage(input),
      files: { [kubeProxy]: kubernetesBinary(version, "kube-proxy"), ...iptablesFiles() },
      texts: Object.fromEntries(wrappers),
      entrypoint: [kubeProxy],
    },
  ];
}
