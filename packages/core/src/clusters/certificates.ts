import type { CredentialRecord } from "@airfield/db";
import {
  badCursor,
  type CertificateView,
  certificateView,
  mapPage,
  type Page,
  type PageInput,
  toPage,
  toView,
} from "@airfield/domain";
import { inspectCertificate } from "@airfield/pki";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { type ClusterRef, findCluster } from "./find.ts";

function certificateOf(credential: CredentialRecord): CertificateView {
  return toView(certificateView, { ...credential, ...inspectCertificate(credential.publicPart) });
}

export async function listCertificates(call: Call, ref: ClusterRef): Promise<Page<CertificateView>> {
  const credentials = await call.store.credentials.ofCluster((await findCluster(call, ref, "viewer")).id);
  return { items: credentials.filter(({ notAfter }) => notAfter !== null).map(certificateOf), nextCursor: null };
}

function parseCursor(cursor: string): { notAfter: Date; id: string } {
  const [, time, id] = /^(\d{1,14})\.([a-z0-9]{20})$/.exec(cursor) ?? [];
  if (id === undefined) throw badCursor();
  return { notAfter: new Date(Number(time)), id };
}

export async function listFleetCertificates(
  call: Call,
  { limit, cursor }: PageInput,
): Promise<Page<CertificateView & { org: string; clusterName: string }>> {
  requireOperator(call);
  const rows = await call.store.credentials.byExpiry(limit + 1, cursor ? parseCursor(cursor) : undefined);
  return mapPage(
    toPage(rows, limit, ({ notAfter, id }) => `${notAfter.getTime()}.${id}`),
    (row) => ({ ...certificateOf(row), org: row.organizationName, clusterName: row.clusterName }),
  );
}
