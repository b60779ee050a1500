import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PlansView } from "@/features/billing/admin/plans-view.tsx";

export const metadata: Metadata = { title: "Plans" };

export default function Page(): ReactNode {
  return <PlansView />;
}
