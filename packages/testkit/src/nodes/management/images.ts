import { kubernetesBinary } from "@airfield/local";
import type { Image } from "../images.ts";

export const testRegistry = "example.test/k8s";

const binaries = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;

/** One image under the names of the three upstream ones, each of which has its program in the same folder. */
export function controlPlaneImage(version: string): Image {
  const [name = "", ...aliases] = binaries.map((binary) => `${testRegistry}/${binary}:v${version}`);
  const files = binaries.map((binary) => [`/usr/local/bin/${binary}`, kubernetesBinary(version, binary)]);
  return { name, aliases, cached: true, files: Object.fromEntries(files), entrypoint: ["/bin/false"] };
}
