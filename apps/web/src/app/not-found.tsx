import type { ReactNode } from "react";
import { Missing } from "@/components/missing.tsx";

export default function NotFound(): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center">
      <Missing title="There is no such page">Check the address. If it is right, you may not have access.</Missing>
    </main>
  );
}
