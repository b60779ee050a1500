import type { Metadata } from "next";

export const metadata: Metadata = { title: "Settings" };

export { SettingsView as default } from "@/features/settings/settings-view.tsx";
