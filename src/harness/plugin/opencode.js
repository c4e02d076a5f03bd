// Written by `agent-mixer install opencode` or `kilo`. It decides nothing: each event goes to the binary.

import { isFirstToSee, send } from "./agent-mixer/binary.mjs";
import harness from "./agent-mixer/harness.mjs";

/**
 * @typedef {object} Client
 * @property {{
 *   get(request: object): Promise<{ data?: { parentID?: string } }>,
 *   prompt(request: object): Promise<unknown>,
 * }} session
 * @property {{ showToast(request: object): Promise<unknown> }} tui
 */

/** @typedef {{ id: string, type: string, text?: string, synthetic?: boolean, ignored?: boolean }} Part */
/** @typedef {{ tool: string, sessionID: string, callID: string }} Call */

const TOAST_MILLISECONDS = 15_000;
const IS_HEADLESS = process.argv.slice(2).includes("run");
/** A server has many people's chats, so there one does not follow another. */
const IS_SERVER = ["serve", "web", "acp"].includes(process.argv[2] ?? "");

/** @param {{ client: Client, directory: string }} host */
export async function AgentMixer({ client, directory }) {
  if (!isFirstToSee(client)) return {};
  /** @type {Map<string, string>} The person's session, by its own id and by each subagent's. */
  const mainSessions = new Map();
  /** The calls that have been let through and not yet reported. */
  const open = new Set();
  /** @type {Map<string, string>} The id of the turn that each busy session is in. */
  const turns = new Map();
  /** @type {string | undefined} The chat that the person last wrote in. */
  let latest;
  /** The chats that were made here and have had no message yet. */
  const fresh = new Set();

  /**
   * @param {string} session
   * @returns {Promise<string>}
   */
  async function findMain(session) {
    let main = mainSessions.get(session);
    if (!main) {
      // A subagent that passed for a main session would have neither the dials nor the budget.
      const { data } = await client.session.get({ path: { id: session } });
      if (!data) throw new Error(`Agent Mixer: ${harness} did not say whose session this is. Try again.`);
      main = data.parentID ? await findMain(data.parentID) : session;
      mainSessions.set(session, main);
    }
    return main;
  }

  /**
   * @param {string} session One that `findMain` has seen.
   * @param {import("./agent-mixer/binary.mjs").Payload} payload
   */
  function relay(session, payload) {
    const main = mainSessions.get(session);
    const agent = main === session ? "main" : "subagent";
    const reply = send(harness, { session_id: main, agent, cwd: directory, ...payload });
    if (reply.for_person) toast(reply.for_person);
    return reply;
  }

  /** @param {string} message */
  function toast(message) {
    if (IS_HEADLESS) console.error(message);
    else void client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MILLISECONDS } });
  }

  /**
   * Puts a command's answer into the chat, where the model never gets it.
   *
   * @param {{ sessionID: string, agent: string, model: object }} message
   * @param {string} text
   */
  async function show({ sessionID, agent, model }, text) {
    // A running turn would take one more message for a prompt.
    if (IS_HEADLESS || turns.has(sessionID)) return toast(text);
    const parts = [{ type: "text", text, ignored: true }];
    await client.session.prompt({ path: { id: sessionID }, body: { noReply: true, agent, model, parts } });
  }

  return {
    /** @param {{ command?: Record<string, object> }} config */
    async config(config) {
      const mixer = { template: "/mixer $ARGUMENTS", description: "Show or turn Agent Mixer's dials" };
      config.command = { ...config.command, mixer };
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ message: { id: string, sessionID: string, agent: string, model: object }, parts: Part[] }} output
     */
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      if (typed.length === 0) return;
      if ((await findMain(sessionID)) === sessionID) {
        if (fresh.delete(sessionID) && latest && !IS_SERVER) {
          relay(sessionID, { hook_event_name: "session_continued", previous_session_id: latest });
        }
        latest = sessionID;
      }
      const prompt = typed.map((part) => part.text).join("\n");
      const turn = turns.get(sessionID) ?? message.id;
      const reply = relay(sessionID, { hook_event_name: "pre_llm_call", prompt, turn_id: turn, can_stop: true });
      if (reply.answer) {
        await show(message, reply.answer);
        // Nothing else keeps a prompt from the model.
        throw new Error("Agent Mixer has answered this command.");
      }
      if (reply.for_model) {
        const place = { id: `${parts.at(-1)?.id}m`, sessionID, messageID: message.id };
        parts.push({ ...place, type: "text", text: reply.for_model, synthetic: true });
      }
    },

    /**
     * @param {Call} call
     * @param {{ args: object }} output
     */
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      await findMain(sessionID);
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, model_is_deaf: true };
      const reply = relay(sessionID, { hook_event_name: "pre_tool_call", ...call });
      // The screen names a call that failed, but not why.
      if (reply.notice && !IS_HEADLESS) toast(reply.notice);
      if (reply.verdict !== "silent") throw new Error(reply.reason);
      open.add(callID);
    },

    /**
     * @param {Call} call
     * @param {{ output?: string, content?: object[], metadata?: { exit?: number | null } }} [result]
     */
    async "tool.execute.after"({ tool, sessionID, callID }, result) {
      open.delete(callID);
      const status = [0, undefined].includes(/** @type {any} */ (result?.metadata?.exit)) ? "ok" : "error";
      const call = { tool_name: tool, tool_use_id: callID, status };
      const reply = relay(sessionID, { hook_event_name: "post_tool_call", ...call });
      if (!result || !reply.for_model) return;
      if (result.content) result.content.push({ type: "text", text: reply.for_model });
      else result.output = `${result.output ?? ""}\n\n${reply.for_model}`;
    },

    /**
     * @param {{ sessionID?: string }} input
     * @param {{ env: Record<string, string> }} output
     */
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env[`${harness.toUpperCase()}_SESSION_ID`] = await findMain(sessionID);
    },

    /** @param {{ event: { type: string, properties: any } }} input */
    async event({ event: { type, properties } }) {
      const { sessionID, part, info } = properties ?? {};
      if (type === "session.created" && !info.parentID) {
        fresh.add(info.id);
      } else if (type === "message.updated" && info.role === "assistant" && !info.time.completed) {
        if (!turns.has(info.sessionID)) turns.set(info.sessionID, info.parentID);
      } else if (type === "session.idle") {
        turns.delete(sessionID);
        if (mainSessions.has(sessionID)) relay(sessionID, { hook_event_name: "on_session_end" });
      } else if (type === "message.part.updated" && part.state?.status === "error" && open.delete(part.callID)) {
        // A call that failed or was refused has no `tool.execute.after`.
        const call = { tool_use_id: part.callID, status: "error", model_is_deaf: true };
        relay(part.sessionID, { hook_event_name: "post_tool_call", ...call });
      }
    },
  };
}
