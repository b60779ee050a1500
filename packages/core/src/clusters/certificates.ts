import type { CredentialRecord } from "@airfield/db";
import {
  type CertificateView,
  certificateView,
  mapPage,
  type Page,
  type PageInput,
  parseTimeCursor,
  timeCursor,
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

export async function listFleetCertificates(
  call: Call,
  { limit, cursor }: PageInput,
): Promise<Page<CertificateView & { org: string; clusterName: string }>> {
  requireOperator(call);
  const after = parseTimeCursor(cursor);
  const rows = await call.store.credentials.byExpiry(limit + 1, after && { notAfter: after.time, id: after.id });
  const page = toPage(rows, limit, ({ notAfter, id }) => timeCursor(notAfter, id));
  return mapPage(page, (row) => ({ ...certificateOf(row), org: row.organizationName, clusterName: row.clusterName }));
}
