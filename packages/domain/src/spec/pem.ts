import { specLimits } from "./fields.ts";
import { refusal } from "./findings.ts";

const certificateBlock = /-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]*)-----END CERTIFICATE-----/g;
const base64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** PEM certificates in lines of 64 characters, without the notes that OpenSSL and CA bundles put between them. */
export function readPemCertificates(raw: string): string {
  if (raw.includes("PRIVATE KEY")) throw refusal("This holds a private key. Give only the CA's certificates.");
  const notes = raw.replace(certificateBlock, "");
  if (notes.includes("-----") || (notes === raw && raw.trim() !== "")) {
    throw refusal("This must be PEM certificates only, each from -----BEGIN CERTIFICATE----- to its END line.");
  }
  const pem = Array.from(raw.matchAll(certificateBlock), ([, lines = ""], index) => {
    const body = lines.replace(/\s/g, "");
    if (!base64.test(body) || !isWholeSequence(atob(body))) {
      throw refusal(`Certificate ${index + 1} is damaged or cut short. Copy it again.`);
    }
    return `-----BEGIN CERTIFICATE-----\n${body.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
  }).join("");
  if (pem.length <= specLimits.file) return pem;
  throw refusal(`This must have at most ${specLimits.file} characters.`);
}

/** A certificate is one DER sequence, which states its own length in one or two bytes. */
function isWholeSequence(der: string): boolean {
  if (der.startsWith("\x30\x81")) return der.length === 3 + der.charCodeAt(2);
  return der.startsWith("\x30\x82") && der.length === 4 + der.charCodeAt(2) * 256 + der.charCodeAt(3);
}
