import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PoolsView } from "@/features/pool/pools-view.tsx";

export const metadata: Metadata = { title: "Warm pool" };

export default function Page(): ReactNode {
  return <PoolsView />;
}
