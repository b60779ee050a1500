import type { Metadata } from "next";

export const metadata: Metadata = { title: "Sleep" };

export { SleepView as default } from "@/features/sleep/sleep-view.tsx";
