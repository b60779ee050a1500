"use client";

import type { ApiInputs } from "@airfield/api";
import { decodeManifest } from "@airfield/manifest";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { Button } from "@/components/button.tsx";
import { Input, Select, Textarea } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";

const maxBytes = 64 * 1024;

/** Those that show their own refusals. */
export const authorityFields = ["certificate", "privateKey", "pkcs12", "password"].map(
  (part) => `certificateAuthority.${part}`,
);

export interface OwnAuthority {
  /** Undefined while nothing has been entered. */
  input: ApiInputs["clusters"]["create"]["certificateAuthority"];
  flags: string[];
  fields(error: unknown): ReactNode;
}

interface PemFieldProps {
  label: string;
  hint: string;
  kind: string;
  error: string | undefined;
  value: string;
  onChange: (text: string) => void;
}

function PemField({ label, hint, kind, error, value, onChange }: PemFieldProps): ReactNode {
  return (
    <div className="space-y-2">
      <Field label={label} hint={hint} error={error}>
        <Textarea
          className="font-mono text-xs"
          autoComplete="off"
          placeholder={`-----BEGIN ${kind.toUpperCase()}-----`}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      </Field>
      <FileButton label={`Choose a ${kind}`} maxBytes={maxBytes} onRead={(bytes) => onChange(decodeManifest(bytes))} />
    </div>
  );
}

export function useOwnAuthority(): OwnAuthority {
  const [format, setFormat] = useState("pem");
  const [certificate, setCertificate] = useState("");
  const [privateKey, setPrivateKey] = useState("");
  const [archive, setArchive] = useState<{ name: string; base64: string }>();
  const [password, setPassword] = useState("");

  const pem = format === "pem";
  const source = pem ? { certificate: certificate.trim(), privateKey: privateKey.trim() } : { pkcs12: archive?.base64 };
  const entered = Object.values(source).some(Boolean);
  const files = pem ? ["--ca-cert", "ca.crt", "--ca-key", "ca.key"] : ["--ca-pkcs12", archive?.name ?? ""];

  const refusal = (error: unknown, part: string): string | undefined =>
    fieldError(error, `certificateAuthority.${part}`);
  const fields = (error: unknown): ReactNode => (
    <div className="grid gap-x-5 gap-y-4 sm:grid-cols-2">
      <Field label="Format" hint="A root or an intermediate, RSA or ECDSA.">
        <Select value={format} onChange={(event) => setFormat(event.target.value)}>
          <option value="pem">PEM certificate and key</option>
          <option value="pkcs12">PKCS#12 (.p12, .pfx)</option>
        </Select>
      </Field>
      <Field label="Password" hint="Only if the key is encrypted." error={refusal(error, "password")}>
        <Input
          type="password"
          autoComplete="new-password"
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      </Field>
      {pem ? (
        <>
          <PemField
            label="Certificate"
            hint="An intermediate is followed by its chain."
            kind="certificate"
            error={refusal(error, "certificate")}
            value={certificate}
            onChange={setCertificate}
          />
          <PemField
            label="Private key"
            hint="It is sealed before it is stored."
            kind="private key"
            error={refusal(error, "privateKey")}
            value={privateKey}
            onChange={setPrivateKey}
          />
        </>
      ) : (
        <div className="flex flex-wrap items-center gap-3 sm:col-span-2">
          <FileButton
            label="Choose a PKCS#12 file"
            maxBytes={maxBytes}
            onRead={(bytes, name) =>
              setArchive({ name, base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) })
            }
          />
          {archive && (
            <>
              <code className="wrap-anywhere text-xs">{archive.name}</code>
              <Button size="sm" variant="ghost" onClick={() => setArchive(undefined)}>
                Remove
              </Button>
            </>
          )}
          {refusal(error, "pkcs12") && (
            <p role="alert" className="wrap-anywhere w-full text-danger text-xs">
              {refusal(error, "pkcs12")}
            </p>
          )}
        </div>
      )}
    </div>
  );
  return {
    input: entered ? { ...source, password: password || undefined } : undefined,
    flags: entered ? [...files, ...(password ? ["--ca-password-file", "-"] : [])] : [],
    fields,
  };
}
