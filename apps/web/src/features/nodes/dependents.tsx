"use client";

import { formerThings, type NodeView, nodesDepend } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { Notice } from "@/components/notice.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { CommandDialog } from "./command-dialog.tsx";

/** Every node that depends on something being retired. */
export function useDependents(): NodeView[] {
  const client = useTRPCClient();
  const { cluster, ref } = useCluster();
  const { rotation, formerHostnames } = cluster.status;
  const enabled = rotation?.target === "ca" || formerHostnames.length > 0;
  const queryFn = async (): Promise<NodeView[]> => {
    const nodes: NodeView[] = [];
    let cursor: string | undefined;
    do {
      const page = await client.clusters.nodes.query({ ...ref, cursor, limit: 500 });
      nodes.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor !== undefined);
    return nodes.filter((node) => formerThings(node).length > 0);
  };
  const { data } = useQuery({ queryKey: ["dependent nodes", cluster.id], queryFn, enabled });
  return (enabled && data) || [];
}

export function DependentsNotice(): ReactNode {
  const { can, refusal } = useCluster();
  const dependents = useDependents();
  const [moving, setMoving] = useState(false);
  const things = new Intl.ListFormat("en-GB").format(new Set(dependents.flatMap(formerThings)));
  const move = can("member") && (
    <Button size="sm" refusal={refusal("connect")} onClick={() => setMoving(true)}>
      Move nodes over
    </Button>
  );
  return (
    <>
      {dependents.length > 0 && (
        <Notice tone="warning" title={`${nodesDepend(dependents)} on ${things}`} actions={move}>
          Nothing is retired while a node needs it. Move each node over, and delete those that are gone.
        </Notice>
      )}
      {moving && <CommandDialog purpose="move" onClose={() => setMoving(false)} />}
    </>
  );
}

interface ForceChoiceProps {
  dependents: NodeView[];
  force: boolean;
  onChange: (force: boolean) => void;
}

/** For a dialog that retires something. */
export function ForceChoice({ dependents, force, onChange }: ForceChoiceProps): ReactNode {
  if (dependents.length === 0) return null;
  return (
    <Checkbox
      label={`Cut off ${dependents.length === 1 ? "1 node" : `${dependents.length} nodes`}`}
      hint={`${nodesDepend(dependents)} on it. A node that is cut off goes NotReady until it is moved over.`}
      checked={force}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}
