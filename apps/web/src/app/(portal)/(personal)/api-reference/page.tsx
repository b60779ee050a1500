import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ApiReference } from "@/features/api-reference/api-reference.tsx";

export const metadata: Metadata = { title: "API reference" };

export default function Page(): ReactNode {
  return <ApiReference />;
}
