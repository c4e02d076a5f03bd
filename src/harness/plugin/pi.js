// Written by `agent-mixer install pi`. It decides nothing: each event goes to the binary.

import { randomUUID } from "node:crypto";
import { isFirstToSee, send } from "./agent-mixer/binary.mjs";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string }} sessionManager
 * @property {{
 *   notify(text: string, level: "info" | "warning"): void,
 *   confirm(title: string, text: string): Promise<boolean>,
 * }} ui
 */

/** The names under which pi has offered itself to extensions. */
const PACKAGES = ["@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"];

/** @returns {Promise<string | undefined>} */
async function findVersion() {
  for (const name of PACKAGES) {
    const host = await import(name).catch(() => undefined);
    if (host) return host.VERSION;
  }
  return undefined;
}

/**
 * @param {{
 *   on(name: string, handler: (event: any, context: Context) => unknown): void,
 *   sendUserMessage(text: string, options: { deliverAs: "followUp" }): void,
 *   registerCommand(
 *     name: string,
 *     command: { description: string, handler(words: string, context: Context): Promise<void> },
 *   ): void,
 * }} pi
 */
export default function agentMixer(pi) {
  /** The calls that have been judged and not yet reported. */
  const open = new Set();
  /** @type {string[]} What the model is told with the next prompt or result. */
  const untold = [];
  /** @type {string | undefined} */
  let turn;
  /** @type {Promise<string | undefined> | undefined} */
  let version;

  /**
   * @param {Context} context
   * @param {import("./agent-mixer/binary.mjs").Payload} payload
   */
  function relay(context, payload) {
    const session = context.sessionManager.getSessionId();
    const reply = send("pi", { session_id: session, cwd: context.cwd, ...payload });
    if (reply.for_model) untold.push(reply.for_model);
    // One notice would take the place of another.
    const shown = [reply.for_person, reply.answer].filter(Boolean).join("\n");
    if (shown && context.hasUI) context.ui.notify(shown, "info");
    else if (shown) console.error(shown);
    if (reply.go_on) pi.sendUserMessage(reply.go_on, { deliverAs: "followUp" });
    return reply;
  }

  /**
   * @param {Context} context
   * @param {string} call
   * @param {"ok" | "error" | "blocked"} status
   */
  function report(context, call, status) {
    if (open.delete(call)) relay(context, { hook_event_name: "post_tool_call", tool_use_id: call, status });
  }

  pi.registerCommand("mixer", {
    description: "Show or turn Agent Mixer's dials",
    // Without its screen, pi quits before a turn that a command has started.
    handler: async (words, context) => void relay(context, { hook_event_name: "command", words, can_go_on: context.hasUI }),
  });

  pi.on("input", (event, context) => {
    if (!event.streamingBehavior) turn = randomUUID();
    const reply = relay(context, {
      hook_event_name: "pre_llm_call",
      prompt: event.text,
      turn_id: turn,
      agent: event.source === "extension" ? "background" : "main",
      // With two installs pi renames both commands, and `/mixer` comes this way.
      can_stop: true,
    });
    return { action: reply.answer ? "handled" : "continue" };
  });

  pi.on("before_agent_start", () => {
    const content = untold.splice(0).join("\n");
    return content ? { message: { customType: "agent-mixer", content, display: false } } : undefined;
  });

  pi.on("tool_call", async (event, context) => {
    if (!isFirstToSee(event)) return undefined;
    open.add(event.toolCallId);
    const { verdict, reason, notice } = relay(context, {
      hook_event_name: "pre_tool_call",
      tool_name: event.toolName,
      tool_use_id: event.toolCallId,
      tool_input: event.input,
      host_version: await (version ??= findVersion()),
    });
    if (verdict === "silent") return undefined;
    if (verdict === "ask" && (await context.ui.confirm("Allow this call?", notice ?? ""))) return undefined;
    report(context, event.toolCallId, "blocked");
    const refusal = context.hasUI ? "The person said no." : "Nobody is there to say yes.";
    return { block: true, reason: verdict === "ask" ? `${reason} ${refusal}` : reason };
  });

  pi.on("tool_result", (event, context) => {
    report(context, event.toolCallId, event.isError ? "error" : "ok");
    // The result of a call inside a script goes to the script.
    if (event.parentToolCallId || untold.length === 0) return undefined;
    const content = [...event.content, { type: "text", text: untold.splice(0).join("\n") }];
    return { content, structuredContent: event.structuredContent };
  });

  // Only a call that never ran gets here unreported.
  pi.on("tool_execution_end", (event, context) => report(context, event.toolCallId, "blocked"));

  pi.on("turn_end", ({ message }, context) => {
    if (message?.stopReason === "stop") relay(context, { hook_event_name: "before_stop", can_go_on: true });
  });

  pi.on("agent_settled", (_, context) => void relay(context, { hook_event_name: "on_session_end" }));

  pi.on("session_start", (event, context) => {
    const previous = /_([^_/\\]+)\.jsonl$/.exec(event.previousSessionFile ?? "")?.[1];
    if (previous && ["new", "fork"].includes(event.reason)) {
      relay(context, { hook_event_name: "session_continued", previous_session_id: previous });
    } else {
      relay(context, { hook_event_name: "session_opened" });
    }
  });

  pi.on("session_shutdown", (event, context) => {
    if (event.reason !== "reload") relay(context, { hook_event_name: "session_closed" });
  });
}
