"use client";

import type { CertificateView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Copyable } from "@/components/copy-button.tsx";
import { Details } from "@/components/details.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { formatDate, formatTime, RelativeTime, useNow } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { type Axis, axisOver, CertificateName, LifetimeBar, LifetimeLegend } from "./lifetime.tsx";
import { RotationProgress } from "./rotation-progress.tsx";
import { RotationsCard } from "./rotations-card.tsx";

const columns =
  "grid grid-cols-[1rem_minmax(0,1fr)] items-center gap-x-3 px-4 md:grid-cols-[1rem_32%_minmax(0,1fr)_12.5rem]";

function CertificateRow({ certificate, axis }: { certificate: CertificateView; axis: Axis }): ReactNode {
  const { subject, names, fingerprint, issuedAt, notAfter, renewAt, reason } = certificate;
  const items: [string, ReactNode][] = [
    ["Subject", subject],
    ["Names", names.join(", ") || "None"],
    ["Last issued", `${formatTime(issuedAt)}. ${reason}`],
    ["Renewal", renewAt ? formatTime(renewAt) : "By a rotation"],
    ["Expiry", formatTime(notAfter)],
    ["Fingerprint", <Copyable key="fingerprint" text={fingerprint} label="the fingerprint" />],
  ];
  return (
    <details className="group text-[13px]">
      <summary className={`${columns} list-none gap-y-2 py-2.5 -outline-offset-2! hover:bg-subtle/50`}>
        <ChevronRight className="size-4 text-muted transition-transform group-open:rotate-90" />
        <span className="min-w-0">
          <CertificateName certificate={certificate} now={axis.now} />
          <span className="block truncate text-muted text-xs">{reason}</span>
        </span>
        <span className="max-md:col-start-2">
          <LifetimeBar certificate={certificate} axis={axis} />
        </span>
        <span className="text-muted max-md:col-start-2 md:text-right">
          {renewAt ? "Renewal due" : "Expiry"} <RelativeTime time={renewAt ?? notAfter} />
        </span>
      </summary>
      <div className="border-t bg-canvas px-4 py-3 md:pl-11">
        <Details items={items} />
      </div>
    </details>
  );
}

function Timeline({ certificates }: { certificates: CertificateView[] }): ReactNode {
  const axis = axisOver(certificates, useNow(5000));
  if (certificates.length === 0) return <EmptyState icon={ShieldCheck} title="None issued yet" />;
  return (
    <div className="divide-y">
      <div className={`${columns} py-2 text-muted text-xs`}>
        <p className="col-start-2 flex justify-between md:col-start-3">
          <span>{formatDate(axis.from)}</span>
          <span>{formatDate(axis.to)}</span>
        </p>
      </div>
      {certificates.map((certificate) => (
        <CertificateRow key={`${certificate.name}/${certificate.slot}`} certificate={certificate} axis={axis} />
      ))}
    </div>
  );
}

export function CertificatesView(): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, can, command } = useCluster();
  const query = useQuery(trpc.clusters.certificates.queryOptions(ref));
  const { rotation } = cluster.status;
  const timeline = (authority: boolean): ReactNode => (
    <QueryState query={query}>
      {({ items }) => <Timeline certificates={items.filter((item) => item.authority === authority)} />}
    </QueryState>
  );
  return (
    <>
      {rotation && <RotationProgress rotation={rotation} />}
      <Card
        flush
        title="Certificates"
        description="Each is renewed automatically at about two thirds of its life."
        actions={<LifetimeLegend />}
        footer={<CliHint command={command("certificates")} />}
      >
        {timeline(false)}
      </Card>
      <Card
        flush
        title="Certificate authorities"
        description="Replaced only by a rotation. You are warned in good time."
      >
        {timeline(true)}
      </Card>
      {can("admin") && <RotationsCard />}
    </>
  );
}
