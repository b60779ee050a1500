import type { ReactNode } from "react";
import { Shell } from "@/features/shell/shell.tsx";

export default function PersonalLayout({ children }: { children: ReactNode }): ReactNode {
  return <Shell>{children}</Shell>;
}
