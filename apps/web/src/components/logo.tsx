import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-[15px] tracking-tight">
      <img src="/icon.svg" alt="" width={22} height={22} />
      Airfield
    </span>
  );
}
