import type { ApiInputs } from "@airfield/client";
import type { Command } from "commander";
import { RefusedInput, readInput, readText } from "../frame/index.ts";

type AuthorityInput = ApiInputs["clusters"]["create"]["certificateAuthority"];

interface AuthorityFlags {
  caCert?: string;
  caKey?: string;
  caPkcs12?: string;
  caPasswordFile?: string;
}

export function withAuthorityFlags(command: Command): Command {
  return command
    .optionsGroup("Your own CA:")
    .option("--ca-cert <file>", "a root, or an intermediate followed by its chain, in PEM")
    .option("--ca-key <file>", "its private key, in PEM")
    .option("--ca-pkcs12 <file>", "both in one PKCS#12 file")
    .option("--ca-password-file <file>", "holds the password of the key or PKCS#12 file; - is stdin")
    .optionsGroup("Options:");
}

export async function authorityFrom(command: Command): Promise<AuthorityInput> {
  const { caCert, caKey, caPkcs12, caPasswordFile } = command.opts<AuthorityFlags>();
  const files = [caCert, caKey, caPkcs12, caPasswordFile];
  if (files.every((file) => file === undefined)) return undefined;
  if (files.filter((file) => file === "-").length > 1) {
    throw new RefusedInput('Only one of the CA flags can read "-", the standard input. Give the others as files.');
  }
  const text = caPasswordFile === undefined ? undefined : await readText("--ca-password-file", caPasswordFile);
  // The first line, as OpenSSL takes it.
  const password = text?.split("\n")[0];
  if (caPkcs12 !== undefined && caCert === undefined && caKey === undefined) {
    return { pkcs12: (await readInput("--ca-pkcs12", caPkcs12)).toString("base64"), password };
  }
  if (caPkcs12 === undefined && caCert !== undefined && caKey !== undefined) {
    return {
      certificate: await readText("--ca-cert", caCert),
      privateKey: await readText("--ca-key", caKey),
      password,
    };
  }
  throw new RefusedInput("Your own CA takes either --ca-cert with --ca-key, or --ca-pkcs12 alone.");
}
