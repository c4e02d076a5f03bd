// The panel in Hermes Desktop: a page, and for the focused chat a status pill and an icon in the composer.

import { COMPOSER_AREAS, Codicon, ROUTES_AREA, SIDEBAR_NAV_AREA, STATUSBAR_AREAS } from "@hermes/plugin-sdk";
import { atom, host, useValue } from "@hermes/plugin-sdk";
import * as react from "react";

/** Holds the dials of a chat that has had no prompt. The plugin's `relay.py` hands them over. */
const NEW_CHAT = "hermes-new-chat";
const PAGE_PATH = "/agent-mixer";
const ICON = "settings";
const SHEET_MARK = "data-agent-mixer-sheet";
const SHEET_STYLE = {
  inset: "auto 12px 32px auto",
  width: "min(620px, 95vw)",
  maxHeight: "60vh",
  padding: "8px 8px 0",
  border: "1px solid color-mix(in srgb, currentColor 20%, transparent)",
  borderRadius: 10,
  background: "var(--color-popover, Canvas)",
  boxShadow: "0 8px 30px rgb(0 0 0 / 30%)",
  color: "var(--color-popover-foreground, CanvasText)",
  fontSize: 12,
};
/** As Desktop's own items in the status bar. */
const PILL_STYLE = { padding: "0 6px", fontSize: "0.6875rem", color: "var(--ui-text-tertiary)", whiteSpace: "nowrap", cursor: "pointer" };
const focusedChat = host.state.focusedStoredSessionId;
/** Older builds name no chat, and then a change could reach the wrong one. */
const knowsChats = focusedChat !== undefined;
const chatAtom = focusedChat ?? atom(null);

/**
 * @param {string | null} session
 * @param {boolean} isSaved
 * @returns {Pick<PanelOptions, "target" | "hint">}
 */
function whoseDials(session, isSaved) {
  if (isSaved || !knowsChats) return { target: { saved: true } };
  if (session) return { target: { session }, hint: "Changes apply to this chat from its next tool call." };
  return { target: { session: NEW_CHAT }, hint: "This chat will start with these dials." };
}

/** @param {{isSaved: boolean} & Pick<PanelOptions, "link" | "onStatus">} props */
function ChatPanel({ isSaved, ...options }) {
  return usePanel(react, { ...options, fixed: true, bar: true, ...whoseDials(useValue(chatAtom), isSaved) });
}

/**
 * @param {string} text
 * @param {() => void} onClick
 * @param {{"aria-pressed"?: boolean, "aria-label"?: string, style?: object}} [more]
 */
function sheetKey(text, onClick, more = {}) {
  const background = more["aria-pressed"] ? "color-mix(in srgb, currentColor 14%, transparent)" : "none";
  const style = { padding: "3px 8px", borderRadius: 6, background, cursor: "pointer", ...more.style };
  return react.createElement("button", { type: "button", onClick, ...more, style }, text);
}

function openSheet() {
  return /** @type {HTMLElement | null} */ (document.querySelector(`[${SHEET_MARK}]:popover-open`));
}

/**
 * A button, and the sheet that it opens. With `onStatus` the desk is kept up while the sheet is closed.
 * @param {{label?: string, face: unknown, style?: object} & Pick<PanelOptions, "link" | "onStatus">} props
 */
function Opener({ label, face, style, link, onStatus }) {
  const id = react.useId();
  const [isOpen, setOpen] = react.useState(false);
  const [isSaved, setSaved] = react.useState(false);
  /** @param {ToggleEvent} event */
  function onToggle(event) {
    setOpen(event.newState === "open");
    setSaved(false);
  }
  function showPage() {
    openSheet()?.hidePopover();
    host.navigate(PAGE_PATH);
  }
  const keys = react.createElement(
    "div",
    { style: { display: "flex", gap: 4, marginBottom: 8 } },
    knowsChats && sheetKey("This chat", () => setSaved(false), { "aria-pressed": !isSaved }),
    sheetKey("Saved defaults", () => setSaved(true), { "aria-pressed": isSaved || !knowsChats }),
    sheetKey("Desk and Timeline", showPage, { style: { marginLeft: "auto" } }),
    sheetKey("✕", () => openSheet()?.hidePopover(), { "aria-label": "Close" }),
  );
  // The pill speaks for the chat, also while the sheet shows the saved defaults.
  const panel = (isOpen || onStatus) && react.createElement(ChatPanel, { link, isSaved, onStatus: isSaved ? undefined : onStatus });
  // Desktop sends keys to its composer unless a dialog is there, so a closed sheet must not be one.
  const role = isOpen ? "dialog" : undefined;
  const sheet = { id, popover: "auto", role, "aria-label": "Agent Mixer", [SHEET_MARK]: "", style: SHEET_STYLE, onToggle };
  return react.createElement(
    "span",
    { style: { display: "inline-flex", alignItems: "center" } },
    react.createElement("button", { type: "button", popoverTarget: id, title: label, "aria-label": label, style }, face),
    react.createElement("div", sheet, keys, panel),
  );
}

/** @param {{link: Link}} props */
function Pill({ link }) {
  const [status, onStatus] = react.useState(/** @type {string | undefined} */ (undefined));
  return react.createElement(Opener, { face: `Mixer: ${status ?? "no signal"}`, style: PILL_STYLE, link, onStatus });
}

/**
 * Every open chat has a composer, so this one asks for nothing until it is opened.
 * @param {{link: Link}} props
 */
function ComposerIcon({ link }) {
  return react.createElement(Opener, { label: "Agent Mixer", face: react.createElement(Codicon, { name: ICON }), link });
}

/** @param {{link: Link}} props */
function Page({ link }) {
  // It starts on the chat that the person came from. After that the picker decides.
  const [session] = react.useState(chatAtom.get());
  const panel = usePanel(react, { link, target: session ? { session } : { saved: true } });
  return react.createElement("div", { style: { height: "100%", overflow: "auto", padding: 16 } }, panel);
}

/**
 * A waiting approval takes Esc for no and Ctrl+Enter for yes, wherever the focus is. It listens on the
 * window from the time that it appears, so this listener, which is older, hears first.
 * @param {KeyboardEvent} event
 */
function keepKeysInSheet(event) {
  const sheet = openSheet();
  const approves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (!sheet || !(event.key === "Escape" || approves)) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  if (!approves) sheet.hidePopover();
}

export default {
  id: "agent-mixer",
  name: "Agent Mixer",
  /** @param {DesktopContext} context */
  register(context) {
    const link = hermesLink((body) => context.rest("/panel", { method: "POST", body }));
    const rendering = (/** @type {unknown} */ component) => () => react.createElement(component, { link });
    window.addEventListener("keydown", keepKeysInSheet, true);
    context.onDispose?.(() => window.removeEventListener("keydown", keepKeysInSheet, true));
    context.register({ id: "pill", area: STATUSBAR_AREAS.right, render: rendering(Pill) });
    context.register({ id: "icon", area: COMPOSER_AREAS.actions, render: rendering(ComposerIcon) });
    context.register({ id: "page", area: ROUTES_AREA, data: { path: PAGE_PATH }, render: rendering(Page) });
    context.register({ id: "nav", area: SIDEBAR_NAV_AREA, data: { codicon: ICON, label: "Mixer", path: PAGE_PATH } });
  },
};
