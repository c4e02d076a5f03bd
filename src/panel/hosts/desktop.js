// The panel in Hermes Desktop: a status pill that opens it for the focused chat.

import { atom, host, useValue } from "@hermes/plugin-sdk";
import * as react from "react";

const NO_CHAT = "Hermes names no chat here, so nothing can be changed. These are the saved defaults.";
const SHEET = { inset: "auto 12px 40px auto", width: "min(960px, 95vw)", maxHeight: "85vh", padding: 0, border: 0 };
const focusedChat = host.state.focusedStoredSessionId ?? atom(null);

/** @param {{link: Link}} props */
function Pill({ link }) {
  const session = useValue(focusedChat);
  const [status, onStatus] = react.useState();
  /** @type {Pick<PanelOptions, "target" | "locked">} */
  const whose = session ? { target: { session } } : { target: { saved: true }, locked: NO_CHAT };
  const panel = usePanel(react, { link, fixed: true, onStatus, ...whose });
  const style = { ...SHEET, background: "none", color: "inherit" };
  return react.createElement(
    "span",
    null,
    react.createElement("button", { type: "button", popoverTarget: "agent-mixer" }, `Mixer: ${status ?? "no signal"}`),
    react.createElement("div", { id: "agent-mixer", popover: "auto", style }, panel),
  );
}

export default {
  id: "agent-mixer",
  name: "Agent Mixer",
  /** @param {DesktopContext} context */
  register(context) {
    const link = hermesLink((body) => context.rest("/panel", { method: "POST", body }));
    context.register({ id: "pill", area: "statusBar.right", render: () => react.createElement(Pill, { link }) });
  },
};
