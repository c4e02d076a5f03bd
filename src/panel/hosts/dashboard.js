// The panel in Hermes's dashboard: a tab, and a bar under the chat.

function registerInDashboard() {
  const { React, fetchJSON } = window.__HERMES_PLUGIN_SDK__;
  const headers = { "Content-Type": "application/json" };
  const link = hermesLink((body) =>
    fetchJSON("/api/plugins/agent-mixer/panel", { method: "POST", headers, body: JSON.stringify(body) }),
  );
  const Tab = () => usePanel(React, { link, target: { saved: true } });
  // The slot is not told which chat it sits under.
  const Bar = () => usePanel(React, { link, target: { saved: true }, fixed: true, bar: true });
  window.__HERMES_PLUGINS__.register("agent-mixer", Tab);
  window.__HERMES_PLUGINS__.registerSlot("agent-mixer", "chat:bottom", Bar);
}

registerInDashboard();
