// Written by `agent-mixer install`. Runs `agent-mixer hook HARNESS`: one JSON object in, one out.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Reply
 * @property {"silent" | "ask" | "deny"} verdict
 * @property {string} [reason]
 * @property {string} [notice]
 * @property {string} [answer]
 * @property {string} [for_model]
 * @property {string} [for_person]
 * @property {string} [go_on]
 */

/** @typedef {{ hook_event_name: string, tool_name?: string, [field: string]: unknown }} Payload */

// Past the binary's own deadline. Neither host has a timeout of its own.
const PATIENCE_SECONDS = 25;
const LARGEST_REPLY = 64 << 20;
const READERS = ["read", "grep", "glob", "find", "ls"];

/**
 * Never throws. Without an answer, a call that may write is denied and all else goes on.
 * It is synchronous so that events arrive in order, also those that the host does not wait for.
 *
 * @param {string} harness
 * @param {Payload} payload
 * @returns {Reply}
 */
export function send(harness, payload) {
  try {
    return run(harness, payload);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const complaint = `Agent Mixer: ${cause}. Run \`agent-mixer doctor\`.`;
    if (payload.hook_event_name === "pre_tool_call" && !READERS.includes(payload.tool_name ?? "")) {
      return { verdict: "deny", reason: complaint, notice: complaint };
    }
    const isPrompt = ["pre_llm_call", "command"].includes(payload.hook_event_name);
    return { verdict: "silent", for_person: isPrompt ? complaint : undefined };
  }
}

/**
 * False if another install of the plugin has had this very object of the host's.
 *
 * @param {object} object
 */
export function isFirstToSee(object) {
  const shared = /** @type {{ agentMixerHasSeen?: WeakSet<object> }} */ (globalThis);
  const seen = (shared.agentMixerHasSeen ??= new WeakSet());
  const isFirst = !seen.has(object);
  seen.add(object);
  return isFirst;
}

/**
 * @param {string} harness
 * @param {Payload} payload
 * @returns {Reply}
 */
function run(harness, payload) {
  // Read on every call, so that a new install takes effect without a restart.
  const program = readFileSync(new URL("binary-path", import.meta.url), "utf8").replace(/[\r\n]+$/, "");
  const finished = spawnSync(program, ["hook", harness], {
    input: JSON.stringify({ ...payload, process_id: process.pid }),
    encoding: "utf8",
    timeout: PATIENCE_SECONDS * 1000,
    killSignal: "SIGKILL",
    maxBuffer: LARGEST_REPLY,
    windowsHide: true,
  });
  if (finished.error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (finished.error);
    const what = code === "ETIMEDOUT" ? `did not answer in ${PATIENCE_SECONDS} s` : `cannot be run (${code})`;
    throw new Error(`${program} ${what}`);
  }
  if (finished.status !== 0) {
    const complaint = finished.stderr.trim().replace(/^Agent Mixer: |\. Run `agent-mixer doctor`\.$/g, "");
    throw new Error(complaint.slice(0, 200) || `${program} ended with ${finished.signal ?? finished.status}`);
  }
  const reply = parse(finished.stdout);
  if (!["silent", "ask", "deny"].includes(reply?.verdict)) {
    throw new Error(`${program} gave an answer that the plugin cannot read`);
  }
  return reply;
}

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
