"use client";

import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import { Toaster } from "sonner";

export function Toasts(): ReactNode {
  const { resolvedTheme } = useTheme();
  return <Toaster theme={resolvedTheme === "dark" ? "dark" : "light"} style={{ fontFamily: "inherit" }} />;
}
