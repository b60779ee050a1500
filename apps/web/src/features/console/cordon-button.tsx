import type { DatastoreView } from "@airfield/domain";
import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";

interface CordonButtonProps extends Pick<DatastoreView, "state"> {
  busy: boolean;
  onClick: () => void;
}

export function CordonButton({ state, ...button }: CordonButtonProps): ReactNode {
  return (
    <Button {...button}>{state === "active" ? "Cordon" : state === "lost" ? "Put back in service" : "Uncordon"}</Button>
  );
}
