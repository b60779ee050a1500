const certificateBlock = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----/g;

/** The certificates in a PEM text, in order, each ending in a newline. */
export function splitCertificates(pem: string): string[] {
  return (pem.match(certificateBlock) ?? []).map((block) => `${block}\n`);
}

/**
 * The file that makes a peer trust exactly these CAs, whatever their order. Of a chain only the first certificate is
 * taken: trusting an intermediate's root would let in everything else that the root has signed.
 */
export function trustBundle(inputs: Record<string, string | undefined>): string {
  const anchors = Object.entries(inputs).map(([name, pem]) => {
    const [anchor] = splitCertificates(pem ?? "");
    if (anchor === undefined) throw new Error(`The trust bundle cannot be built: ${name} is missing.`);
    return anchor;
  });
  if (anchors.length === 0) throw new Error("The trust bundle cannot be built: it has no inputs.");
  return [...new Set(anchors)].sort().join("");
}
