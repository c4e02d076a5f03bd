#!/usr/bin/env node
// Starts this platform's binary. Only people come through here: `install` hooks up the binary itself.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const name = `agent-mixer-${process.platform}-${process.arch}`;

/** @param {string} message */
function fail(message) {
  console.error(`agent-mixer: ${message}`);
  return process.exit(1);
}

function binary() {
  try {
    return createRequire(import.meta.url).resolve(`${name}/agent-mixer${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${name}, which holds the program, is missing. Install it beside this one. ` +
        "If there is none for this platform, build from source with cargo.",
    );
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
// A key at the terminal reaches the child by itself.
for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => {});
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
