import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ClusterFrame } from "@/features/clusters/cluster-frame.tsx";

export async function generateMetadata({ params }: { params: Promise<{ name: string }> }): Promise<Metadata> {
  const { name } = await params;
  return { title: { default: name, template: `%s · ${name} · Airfield` } };
}

export default function ClusterLayout({ children }: { children: ReactNode }): ReactNode {
  return <ClusterFrame>{children}</ClusterFrame>;
}
