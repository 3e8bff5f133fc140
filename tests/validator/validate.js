// node validate.js MODULE FILE...: prints the Khronos validator's errors and warnings, and exits with 1 on any error.
const { readFileSync } = require("node:fs");

const [folder, ...paths] = process.argv.slice(2);
const validator = require(folder);
const [ERROR, WARNING] = [0, 1];

async function validate() {
  for (const path of paths) {
    const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 });
    for (const { severity, code, pointer, message } of issues.messages.filter((issue) => issue.severity <= WARNING)) {
      console.error(`${path}: ${severity === ERROR ? "error" : "warning"} ${code} at ${pointer}: ${message}`);
    }
    process.exitCode ||= issues.numErrors > 0 ? 1 : 0;
  }
}

validate();
