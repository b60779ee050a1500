"use client";

import { cva, type VariantProps } from "class-variance-authority";
import { LoaderCircle } from "lucide-react";
import { Slot } from "radix-ui";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { cn } from "./class-names.ts";
import { useHydrated } from "./use-hydrated.ts";

const styles = cva(
  "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium transition-colors disabled:opacity-50 [&_svg]:size-4 [&_svg]:shrink-0",
  {
    variants: {
      variant: {
        primary: "bg-ink text-canvas not-disabled:hover:bg-ink/85",
        secondary: "border bg-surface shadow-xs not-disabled:hover:bg-subtle",
        ghost: "text-muted not-disabled:hover:bg-subtle not-disabled:hover:text-ink",
        danger: "bg-danger text-canvas not-disabled:hover:bg-danger/85",
      },
      size: { sm: "h-7 px-2.5 text-[13px]", md: "h-9 px-3.5", icon: "size-7" },
    },
    defaultVariants: { variant: "secondary", size: "md" },
  },
);

interface ButtonProps extends ComponentProps<"button">, VariantProps<typeof styles> {
  busy?: boolean;
  /** Why the action is not possible now. It disables the button. */
  refusal?: string | false;
  /** Every click of a quick series counts, as when stepping through months. */
  repeatable?: boolean;
  /** Gives the child, such as a link, the look of a button. */
  asChild?: boolean;
}

/** The answer can come between a double click's two halves, and put another button under the pointer. */
function ignoreRepeat(event: MouseEvent): void {
  if (event.detail <= 1) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Button(all: ButtonProps): ReactNode {
  const { variant, size, busy, refusal, repeatable, asChild, className, children, ...props } = all;
  const hydrated = useHydrated();
  const classes = cn(styles({ variant, size }), className);
  if (asChild) {
    return (
      <Slot.Root className={classes} {...props}>
        {children}
      </Slot.Root>
    );
  }
  const disabled = props.disabled || !!refusal || busy || !hydrated;
  return (
    <button
      type="button"
      className={classes}
      {...props}
      disabled={disabled}
      title={refusal || props.title}
      aria-busy={busy}
      onClickCapture={repeatable ? undefined : ignoreRepeat}
    >
      {busy && <LoaderCircle className="motion-safe:animate-spin" />}
      {children}
    </button>
  );
}
