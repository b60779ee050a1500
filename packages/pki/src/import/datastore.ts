import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import {
  type CertifiedKey,
  type DatastoreConnection,
  datastoreKeyContext,
  isAirfieldError,
  parseEndpoints,
  refuseField,
  refuseFields,
  type SealedConnection,
  type Sealer,
} from "@airfield/domain";
import { splitCertificates } from "../trust.ts";
import { importAuthority } from "./authority.ts";

/** Only the certificates are kept, so a key that was pasted along with them is not stored in the clear. */
function readCertificates(field: string, text: string): X509Certificate[] {
  const blocks = splitCertificates(text);
  if (blocks.length === 0)
    throw refuseField(field, 'Holds no certificate. Give PEM text with a "BEGIN CERTIFICATE" block.');
  try {
    return blocks.map((block) => new X509Certificate(block));
  } catch {
    throw refuseField(field, "A certificate in it is damaged. Copy the whole file again.");
  }
}

function readKey(text: string): KeyObject {
  try {
    return createPrivateKey({ key: text, passphrase: "" });
  } catch {
    throw refuseField("adminKey", "Is not a private key. Give it as PEM, without a password.");
  }
}

function readAdmin({ certificate, privateKey }: CertifiedKey): CertifiedKey {
  const chain = readCertificates("adminCertificate", certificate);
  const key = readKey(privateKey);
  const [own] = chain;
  if (!own?.checkPrivateKey(key))
    throw refuseField("adminKey", "Does not belong to the admin certificate. Give its own key.");
  if (own.validToDate < new Date()) {
    throw refuseField("adminCertificate", `Expired at ${own.validToDate.toISOString()}. Issue a new one.`);
  }
  return { certificate: chain.join(""), privateKey: key.export({ type: "pkcs8", format: "pem" }).toString() };
}

function readSigner(signer: CertifiedKey): CertifiedKey {
  try {
    return importAuthority(signer, new Date(), "signer");
  } catch (error) {
    if (!isAirfieldError(error)) throw error;
    throw refuseFields(
      error.issues.map(({ field, message }) => ({
        field: field === "signer.certificate" ? "signerCertificate" : "signerKey",
        message: field === "signer.password" ? "Is encrypted. Give it without a password." : message,
      })),
    );
  }
}

function pairOf(given: Partial<DatastoreConnection>, which: "admin" | "signer"): CertifiedKey | undefined {
  const certificate = given[`${which}Certificate`];
  const privateKey = given[`${which}Key`];
  if (certificate !== undefined && privateKey !== undefined) return { certificate, privateKey };
  if (certificate === undefined && privateKey === undefined) return undefined;
  const missing = certificate === undefined ? "Certificate" : "Key";
  throw refuseField(which + missing, `Is missing. Give ${which}Certificate and ${which}Key together.`);
}

const noConnection: SealedConnection = {
  endpoints: [],
  caCertificate: "",
  adminCertificate: "",
  sealedAdminKey: "",
  signerCertificate: "",
  sealedSignerKey: "",
};

/** Checks and seals what is given, and takes the rest from `before`. */
export function importConnection(
  sealer: Sealer,
  id: string,
  given: Partial<DatastoreConnection>,
  before: SealedConnection = noConnection,
): SealedConnection {
  const { endpoints, caCertificate } = given;
  const [adminPair, signerPair] = [pairOf(given, "admin"), pairOf(given, "signer")];
  const admin = adminPair && readAdmin(adminPair);
  const signer = signerPair && readSigner(signerPair);
  return {
    endpoints: endpoints ? parseEndpoints(endpoints) : before.endpoints,
    caCertificate:
      caCertificate === undefined ? before.caCertificate : readCertificates("caCertificate", caCertificate).join(""),
    adminCertificate: admin?.certificate ?? before.adminCertificate,
    sealedAdminKey: admin ? sealer.seal(admin.privateKey, datastoreKeyContext(id, "admin")) : before.sealedAdminKey,
    signerCertificate: signer?.certificate ?? before.signerCertificate,
    sealedSignerKey: signer
      ? sealer.seal(signer.privateKey, datastoreKeyContext(id, "signer"))
      : before.sealedSignerKey,
  };
}
