"use client";

import type { HookView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { describeError } from "@/api/errors.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Menu, MenuItem, MenuSeparator } from "@/components/menu.tsx";
import { formatTime } from "@/components/time.tsx";
import { DeliveryLog } from "./delivery-log.tsx";
import { DeleteHookDialog, RotateSecretDialog } from "./dialogs.tsx";
import type { HookScope } from "./hook-scope.ts";

function Health({ hook: { disabledAt, failures, pending } }: { hook: HookView }): ReactNode {
  if (disabledAt)
    return (
      <Badge dot tone="warning">
        Disabled
      </Badge>
    );
  if (failures > 0)
    return (
      <Badge dot tone="danger">
        {pending > 0 ? `Failing, ${pending} waiting` : "Failing"}
      </Badge>
    );
  return pending > 0 ? (
    <Badge pulse tone="info">
      Sending {pending}
    </Badge>
  ) : (
    <Badge dot tone="success">
      Up to date
    </Badge>
  );
}

export function HookCard({ scope, hook }: { scope: HookScope; hook: HookView }): ReactNode {
  const { id, url, description, createdBy, disabledAt, previousSecretEndsAt } = hook;
  const [dialog, setDialog] = useState<"rotate" | "delete">();
  const onClose = (): void => setDialog(undefined);
  const onError = (error: unknown): unknown => toast.error(describeError(error));
  const test = useMutation({ mutationFn: () => scope.test({ id }), onError });
  const replay = useMutation({
    mutationFn: () => scope.replay({ id }),
    onSuccess: ({ queued }) =>
      toast.success(queued === 0 ? "Everything is delivered already." : `Queued ${queued} to send now.`),
    onError,
  });
  const overlap = previousSecretEndsAt && `The old secret also signs until ${formatTime(previousSecretEndsAt)}.`;
  const gone = disabledAt && `Nothing is sent since the receiver answered 410 Gone at ${formatTime(disabledAt)}.`;
  const notes = [description, createdBy && `Created by ${createdBy}`, gone, overlap].filter(Boolean).join(" · ");
  return (
    <Card
      flush
      title={<span className="wrap-anywhere">{url}</span>}
      description={notes && <span className="wrap-anywhere">{notes}</span>}
      footer={<CliHint command={scope.command("deliveries", id)} />}
      actions={
        <>
          <Health hook={hook} />
          {disabledAt ? (
            <Button size="sm" busy={replay.isPending} onClick={() => replay.mutate()}>
              <Send /> Resume
            </Button>
          ) : (
            <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
              <Send /> Send test
            </Button>
          )}
          <Menu
            trigger={
              <Button variant="ghost" size="icon" aria-label={`Actions for ${url}`}>
                <Ellipsis />
              </Button>
            }
          >
            <MenuItem onSelect={() => replay.mutate()}>Send all undelivered now</MenuItem>
            <MenuItem onSelect={() => setDialog("rotate")}>Rotate secret</MenuItem>
            <MenuSeparator />
            <MenuItem danger onSelect={() => setDialog("delete")}>
              Delete
            </MenuItem>
          </Menu>
        </>
      }
    >
      <DeliveryLog scope={scope} id={id} />
      {dialog === "rotate" && <RotateSecretDialog scope={scope} hook={hook} onClose={onClose} />}
      {dialog === "delete" && <DeleteHookDialog scope={scope} hook={hook} onClose={onClose} />}
    </Card>
  );
}
