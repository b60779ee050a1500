import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PlatformHooks } from "@/features/billing/hooks/hooks-view.tsx";

export const metadata: Metadata = { title: "Platform-wide hooks" };

export default function Page(): ReactNode {
  return <PlatformHooks />;
}
