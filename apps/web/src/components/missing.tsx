import { Compass } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { EmptyState } from "./states.tsx";

export function Missing({
  title,
  href = "/",
  children,
}: {
  title: string;
  href?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <EmptyState
      icon={Compass}
      title={title}
      action={
        <Button asChild>
          <Link href={href}>Go to your clusters</Link>
        </Button>
      }
    >
      {children}
    </EmptyState>
  );
}
