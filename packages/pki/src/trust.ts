const certificateBlock = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----/g;

/** The certificates in a PEM text, in order, each ending in a newline. */
export function splitCertificates(pem: string): string[] {
  return (pem.match(certificateBlock) ?? []).map((block) => `${block}\n`);
}

type Authorities = Record<string, string | undefined>;

function chainsOf(inputs: Authorities): string[][] {
  const chains = Object.entries(inputs).map(([name, pem]) => {
    const chain = splitCertificates(pem ?? "");
    if (chain.length === 0) throw new Error(`The trust bundle cannot be built: ${name} is missing.`);
    return chain;
  });
  if (chains.length === 0) throw new Error("The trust bundle cannot be built: it has no inputs.");
  return chains;
}

/**
 * The file that makes a peer trust exactly these CAs, whatever their order. Of a chain only the first certificate is
 * taken: trusting an intermediate's root would let in everything else that the root has signed.
 */
export function trustBundle(inputs: Authorities): string {
  return [...new Set(chainsOf(inputs).map(([anchor]) => anchor))].sort().join("");
}

/** The same with their chains, since OpenSSL verifies only up to a root. Never for authenticating clients. */
export function serverTrustBundle(inputs: Authorities): string {
  const chains = chainsOf(inputs).map((chain) => chain.join(""));
  return [...new Set(splitCertificates(chains.sort().join("")))].join("");
}
