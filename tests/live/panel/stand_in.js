// Stands in for Hermes Desktop's SDK, on a page of the real dashboard. That lends it React
// and the plugin's backend, which the two hosts share.

const { React: hostReact, fetchJSON } = window.__HERMES_PLUGIN_SDK__;

function atom(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

const focusedStoredSessionId = atom(null);

window.focusChat = focusedStoredSessionId.set;

/** What has landed in the chat's composer, and the answers to approvals. */
window.desktopChat = { draft: "", answers: [] };

// Desktop takes a letter for the composer unless it sees a field or a dialog. A shadow root hides the field.
window.addEventListener(
  "keydown",
  (event) => {
    const isClaimed = event.target.matches("input, textarea") || document.querySelector('[role="dialog"]');
    if (event.key.length > 1 || isClaimed) return;
    event.preventDefault();
    window.desktopChat.draft += event.key;
  },
  true,
);

/** From now on an approval waits, and takes its two keys wherever the focus is. */
window.askForApproval = () =>
  window.addEventListener(
    "keydown",
    ({ key, ctrlKey }) => {
      if (key === "Escape" || (key === "Enter" && ctrlKey)) window.desktopChat.answers.push(key);
    },
    true,
  );

/** The only modules that a Desktop plugin may import. */
window.desktopModules = {
  react: hostReact,
  "@hermes/plugin-sdk": {
    COMPOSER_AREAS: { actions: "composer.actions" },
    ROUTES_AREA: "routes",
    SIDEBAR_NAV_AREA: "sidebar.nav",
    STATUSBAR_AREAS: { right: "statusBar.right" },
    Codicon: ({ name }) => name,
    atom,
    host: { state: { focusedStoredSessionId }, navigate: (path) => (window.desktopPath = path) },
    useValue: (store) => hostReact.useSyncExternalStore(store.subscribe, store.get),
  },
};

/** Shows all that the plugin renders in place of its dashboard tab, and returns each area's data. */
window.loadDesktopPlugin = async (source) => {
  const moduleOf = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const imports = Object.entries(window.desktopModules).map(([name, exports]) => [
    name,
    moduleOf(`export const { ${Object.keys(exports)} } = window.desktopModules["${name}"];`),
  ]);
  const textContent = JSON.stringify({ imports: Object.fromEntries(imports) });
  document.head.append(Object.assign(document.createElement("script"), { type: "importmap", textContent }));

  const { default: plugin } = await import(moduleOf(source));
  const headers = { "Content-Type": "application/json" };
  const contributions = [];
  plugin.register({
    register: (given) => contributions.push(given),
    rest: (route, { method, body }) =>
      fetchJSON(`/api/plugins/${plugin.id}${route}`, { method, headers, body: JSON.stringify(body) }),
  });
  // An area sets no size of text. Each of Desktop's own items in the status bar sets 0.6875rem.
  const style = { fontSize: "1rem" };
  const slot = ({ area, render }) => hostReact.createElement("div", { key: area, "data-area": area, style }, render?.());
  window.__HERMES_PLUGINS__.register(plugin.id, () => contributions.map(slot));
  return Object.fromEntries(contributions.map(({ area, data }) => [area, data ?? null]));
};
