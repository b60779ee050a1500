import type { ReactNode } from "react";
import { Logo } from "@/components/logo.tsx";

export default function EntryLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-104 flex-col gap-6 px-4 pt-[12vh] pb-10">
      <div className="flex justify-center">
        <Logo />
      </div>
      {children}
    </main>
  );
}
