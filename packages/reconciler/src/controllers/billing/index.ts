export { measureStorage } from "../../datastores/measure.ts";
export { deliverHook, removeOldDeliveries } from "./deliver.ts";
export { sendMeterReports } from "./meter-reports.ts";
export { reportUsage } from "./report.ts";
