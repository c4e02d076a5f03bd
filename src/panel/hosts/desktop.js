// The panel in Hermes Desktop: a page, and for the focused chat a status pill and an icon in the composer.

import { COMPOSER_AREAS, Codicon, ROUTES_AREA, SIDEBAR_NAV_AREA, STATUSBAR_AREAS } from "@hermes/plugin-sdk";
import { atom, host, useValue } from "@hermes/plugin-sdk";
import * as react from "react";

const NO_CHAT = "Hermes names no chat here, so nothing can be changed. These are the saved defaults.";
const SHEET = { inset: "auto 12px 40px auto", width: "min(960px, 95vw)", maxHeight: "85vh", padding: 0, border: 0 };
const PAGE_PATH = "/agent-mixer";
const ICON = "settings";
const focusedChat = host.state.focusedStoredSessionId ?? atom(null);

/** @param {Pick<PanelOptions, "link" | "onStatus">} options */
function ChatPanel(options) {
  const session = useValue(focusedChat);
  /** @type {Pick<PanelOptions, "target" | "locked">} */
  const whose = session ? { target: { session } } : { target: { saved: true }, locked: NO_CHAT };
  return usePanel(react, { ...options, fixed: true, ...whose });
}

/**
 * A button, and the sheet that it opens.
 * @param {{label?: string, face: unknown, onToggle?: (event: ToggleEvent) => void, children: unknown}} props
 */
function Opener({ label, face, onToggle, children }) {
  const id = react.useId();
  const style = { ...SHEET, background: "none", color: "inherit" };
  return react.createElement(
    "span",
    null,
    react.createElement("button", { type: "button", popoverTarget: id, title: label, "aria-label": label }, face),
    react.createElement("div", { id, popover: "auto", style, onToggle }, children),
  );
}

/** @param {{link: Link}} props */
function Pill({ link }) {
  const [status, onStatus] = react.useState(/** @type {string | undefined} */ (undefined));
  const face = `Mixer: ${status ?? "no signal"}`;
  return react.createElement(Opener, { face }, react.createElement(ChatPanel, { link, onStatus }));
}

/**
 * Every open chat has a composer, so this one asks for nothing until it is opened.
 * @param {{link: Link}} props
 */
function ComposerIcon({ link }) {
  const [isShown, setShown] = react.useState(false);
  const onToggle = (/** @type {ToggleEvent} */ event) => setShown(event.newState === "open");
  const props = { label: "Agent Mixer", face: react.createElement(Codicon, { name: ICON }), onToggle };
  return react.createElement(Opener, props, isShown && react.createElement(ChatPanel, { link }));
}

/** @param {{link: Link}} props */
function Page({ link }) {
  // It starts on the chat that the person came from. After that the picker decides.
  const [session] = react.useState(focusedChat.get());
  const panel = usePanel(react, { link, target: session ? { session } : { saved: true } });
  return react.createElement("div", { style: { height: "100%", overflow: "auto", padding: 16 } }, panel);
}

export default {
  id: "agent-mixer",
  name: "Agent Mixer",
  /** @param {DesktopContext} context */
  register(context) {
    const link = hermesLink((body) => context.rest("/panel", { method: "POST", body }));
    const rendering = (/** @type {unknown} */ component) => () => react.createElement(component, { link });
    context.register({ id: "pill", area: STATUSBAR_AREAS.right, render: rendering(Pill) });
    context.register({ id: "icon", area: COMPOSER_AREAS.actions, render: rendering(ComposerIcon) });
    context.register({ id: "page", area: ROUTES_AREA, data: { path: PAGE_PATH }, render: rendering(Page) });
    context.register({ id: "nav", area: SIDEBAR_NAV_AREA, data: { codicon: ICON, label: "Mixer", path: PAGE_PATH } });
  },
};
