import { createHash, X509Certificate } from "node:crypto";
import { stringify } from "yaml";
import { base64 } from "../files.ts";
import { kubeconfigDocument } from "../kubeconfig.ts";
import { joinAddress } from "./configuration.ts";
import { authorityBundle, type Discovery } from "./manifests.ts";

/** As kubeadm pins a CA: by its public key. */
export function authorityPin(certificate: string): string {
  const key = new X509Certificate(certificate).publicKey.export({ type: "spki", format: "der" });
  return `sha256:${createHash("sha256").update(key).digest("hex")}`;
}

function joinWords({ endpoint, authorities }: Discovery, token: string): string[] {
  const pins = authorities.flatMap((authority) => ["--discovery-token-ca-cert-hash", authorityPin(authority)]);
  return ["kubeadm", "join", joinAddress(endpoint), "--token", token, ...pins];
}

export function joinCommand(discovery: Discovery, token: string): string {
  // Only an IPv6 address has anything that a shell would interpret.
  return joinWords(discovery, token)
    .map((word) => (word.startsWith("[") ? `'${word}'` : word))
    .join(" ");
}

export function joinCloudInit(discovery: Discovery, token: string): string {
  return `#cloud-config\n${stringify({ runcmd: [joinWords(discovery, token)] }, { version: "1.1", lineWidth: 0 })}`;
}

/**
 * Has a joined node's kubelet bootstrap again, at this endpoint and with these CAs, while its pods run on.
 * `kubeadm join` cannot do it: it refuses the name of a node that is Ready.
 */
export function moveCommand({ endpoint, authorities }: Discovery, token: string): string {
  const cluster = { server: endpoint, "certificate-authority": "/etc/kubernetes/pki/ca.crt" };
  return `sh -eu <<'MOVE'
umask 077
cd /etc/kubernetes
certificate=/var/lib/kubelet/pki/kubelet-client-current.pem
before=$(mktemp -d before-move.XXXXXX)
cp -P kubelet.conf pki/ca.crt $certificate $before
systemctl stop kubelet
echo ${base64(authorityBundle(authorities))} | base64 -d >pki/ca.crt
echo '${JSON.stringify(kubeconfigDocument("default", cluster, { token }))}' >bootstrap-kubelet.conf
rm kubelet.conf $certificate
systemctl start kubelet
for _ in $(seq \${MOVE_TIMEOUT:-60}); do [ -e $certificate ] || sleep 1; done
if [ -e $certificate ]; then
  rm -r bootstrap-kubelet.conf $before
  echo 'This node now uses ${endpoint} and the current CA.'
else
  systemctl stop kubelet
  mv $before/kubelet.conf . && mv $before/ca.crt pki && mv $before/*.pem $certificate
  rm -r bootstrap-kubelet.conf $before
  systemctl start kubelet
  echo 'The node got no certificate, and is as it was. Check that it reaches ${endpoint} and that the token is valid.' >&2
  exit 1
fi
MOVE`;
}
