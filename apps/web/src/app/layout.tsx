import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { Metadata } from "next";
import { headers } from "next/headers";
import { ThemeProvider } from "next-themes";
import type { ReactNode } from "react";
import { ApiProvider } from "@/api/provider.tsx";
import { Toasts } from "@/components/toasts.tsx";
import { nonceHeader } from "@/server/request-headers.ts";
import "./theme.css";

export const metadata: Metadata = {
  title: { default: "Airfield", template: "%s · Airfield" },
  description: "Kubernetes control planes as a service",
};

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const nonce = (await headers()).get(nonceHeader) ?? undefined;
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`} suppressHydrationWarning>
      <body>
        <ThemeProvider attribute="class" nonce={nonce} disableTransitionOnChange>
          <ApiProvider>{children}</ApiProvider>
          <Toasts />
        </ThemeProvider>
      </body>
    </html>
  );
}
