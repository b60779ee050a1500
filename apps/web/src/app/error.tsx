"use client";

import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";
import { EmptyState } from "@/components/states.tsx";

export default function PageError(): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center">
      <EmptyState
        icon={CloudOff}
        title="The portal could not load this page"
        action={<Button onClick={() => location.reload()}>Try again</Button>}
      >
        Running clusters do not depend on the portal. If this lasts, the operator can find the cause with{" "}
        <code>airfield doctor</code>.
      </EmptyState>
    </main>
  );
}
