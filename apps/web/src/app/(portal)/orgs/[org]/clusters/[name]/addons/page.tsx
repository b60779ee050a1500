import type { Metadata } from "next";

export const metadata: Metadata = { title: "Add-ons" };

export { AddonsView as default } from "@/features/apply/addons-view.tsx";
