import { styleText } from "node:util";
import type { ClusterView, StepStatus } from "@airfield/domain";
import { environment } from "../environment.ts";
import { oneLine, progress } from "../frame/index.ts";
import { stepTime } from "./describe.ts";

export interface StepDisplay {
  show(cluster: ClusterView): void;
  note(text: string): void;
  close(): void;
}

function stepLine(step: StepStatus): string {
  const time = step.state === "done" && step.startedAt !== null ? ` in ${stepTime(step)}` : "";
  return `${step.title}: ${step.state}${time}${step.message && step.state !== "done" ? `. ${step.message}` : ""}`;
}

/** For logs: one line for each change, and none for what was done before. */
function appendingDisplay(start: ClusterView): StepDisplay {
  const said = new Map(start.status.steps.map((step) => [step.name, step.state === "done" ? stepLine(step) : ""]));
  let phase = start.status.phase;
  const say = (text: string): void => progress(`${start.name}: ${oneLine(text)}`);
  return {
    show({ status }) {
      for (const step of status.steps) {
        if (step.state !== "pending" && said.get(step.name) !== stepLine(step)) say(stepLine(step));
        said.set(step.name, stepLine(step));
      }
      if (status.phase !== phase) say(status.phase);
      phase = status.phase;
    },
    note: say,
    close: () => undefined,
  };
}

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const frameMs = 100;
const colours = { pending: "dim", running: "cyan", blocked: "yellow", done: "green" } as const;

/** For terminals: the list of steps, drawn again in place. */
function redrawingDisplay(start: ClusterView): StepDisplay {
  const stream = process.stderr;
  let cluster = start;
  let drawnLines = 0;

  function draw(notes: string[] = []): void {
    const { steps, phase } = cluster.status;
    const marks = {
      pending: "·",
      running: spinner[Math.floor(Date.now() / frameMs) % spinner.length],
      blocked: "!",
      done: "✓",
    };
    const width = Math.max(0, ...steps.map(({ title }) => title.length));
    // A line that wrapped, or scrolled off the top, could not be drawn over.
    const rows = steps.slice(-Math.max(1, (stream.rows || 24) - 3)).map((step) => {
      const text = oneLine(`${step.title.padEnd(width)}  ${(stepTime(step) ?? "").padStart(6)}  ${step.message}`);
      const mark = styleText(colours[step.state], marks[step.state] ?? "", { stream });
      return `  ${mark} ${text.slice(0, Math.max(0, (stream.columns || 80) - 5)).trimEnd()}`;
    });
    const lines = [`${cluster.name}: ${phase}`.slice(0, (stream.columns || 80) - 1), ...rows];
    const erase = drawnLines > 0 ? `\u001b[${drawnLines}F\u001b[J` : "";
    stream.write(`${erase}${[...notes, ...lines].join("\n")}\n`);
    drawnLines = lines.length;
  }

  const timer = setInterval(draw, frameMs);
  return {
    show(latest) {
      cluster = latest;
    },
    note: (text) => draw([text]),
    close() {
      clearInterval(timer);
      draw();
    },
  };
}

export function createStepDisplay(start: ClusterView): StepDisplay {
  return process.stderr.isTTY && environment.TERM !== "dumb" ? redrawingDisplay(start) : appendingDisplay(start);
}
