export const recoverySettings = {};
