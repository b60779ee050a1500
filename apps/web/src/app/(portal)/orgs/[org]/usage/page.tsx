import type { Metadata } from "next";
import type { ReactNode } from "react";
import { UsageView } from "@/features/billing/usage/usage-view.tsx";

export const metadata: Metadata = { title: "Usage" };

export default function Page(): ReactNode {
  return <UsageView />;
}
