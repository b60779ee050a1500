import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ApiKeys } from "@/features/identity/keys/api-keys.tsx";

export const metadata: Metadata = { title: "API keys" };

export default function Page(): ReactNode {
  return <ApiKeys />;
}
