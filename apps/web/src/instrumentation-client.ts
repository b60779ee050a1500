// zod reads this when it loads. Without it, zod probes `eval`, which the content security policy reports.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
