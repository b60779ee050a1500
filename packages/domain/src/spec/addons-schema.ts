import { z } from "zod";
import { strictFields } from "./zod-issues.ts";

const text = z.string().max(512);
const document = z.string().max(65_536);
const proxyMode = z.enum(["iptables", "ipvs", "nftables"]);
const switched = {
  enabled: z.boolean().nullish(),
  image: text.nullish().describe("Replaces the upstream image; without a tag it takes the default one"),
};

export const addonsInput = strictFields({
  registry: text.nullish().describe("A mirror of the upstream registry"),
  coreDns: strictFields({
    ...switched,
    replicas: z.int().min(1).max(20).nullish(),
    corefile: document.nullish().describe("Replaces the whole default Corefile"),
  }).nullish(),
  kubeProxy: strictFields({
    ...switched,
    mode: proxyMode.nullish(),
    privileged: z.boolean().nullish().describe("False runs it with network capabilities only"),
    conntrack: strictFields({
      maxPerCore: z
        .int()
        .min(0)
        .max(2 ** 31 - 1)
        .nullish()
        .describe("0 leaves the node's limit alone"),
      tcpEstablishedTimeout: text.nullish().describe("A duration; 0s leaves the node's alone"),
      tcpCloseWaitTimeout: text.nullish().describe("A duration; 0s leaves the node's alone"),
    }).nullish(),
  }).nullish(),
  konnectivity: strictFields({
    ...switched,
    serverAddress: text.nullish().describe("HOST:PORT at which nodes reach the Konnectivity server"),
    certificateAuthority: document.nullish().describe("PEM certificates that the server is checked against"),
  }).nullish(),
});
export type AddonsInput = z.infer<typeof addonsInput>;

const optionalText = z.string().nullable();
const common = { enabled: z.boolean(), image: optionalText };

export const addonsSpec = z.object({
  registry: optionalText,
  coreDns: z.object({ ...common, replicas: z.number().int(), corefile: optionalText }),
  kubeProxy: z.object({
    ...common,
    mode: proxyMode,
    privileged: z.boolean(),
    conntrack: z.object({
      maxPerCore: z.number().int().nullable(),
      tcpEstablishedTimeout: optionalText,
      tcpCloseWaitTimeout: optionalText,
    }),
  }),
  konnectivity: z.object({ ...common, serverAddress: optionalText, certificateAuthority: optionalText }),
});
export type AddonsSpec = z.infer<typeof addonsSpec>;
