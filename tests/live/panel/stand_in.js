// Stands in for Hermes Desktop's documented SDK, on a page of the real dashboard. That lends it React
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

/** The only modules that a Desktop plugin may import. */
window.desktopModules = {
  react: hostReact,
  "@hermes/plugin-sdk": {
    atom,
    host: { state: { focusedStoredSessionId } },
    useValue: (store) => hostReact.useSyncExternalStore(store.subscribe, store.get),
  },
};

/** Shows what the plugin contributes in place of its dashboard tab, and returns the area it asked for. */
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
  let contribution;
  plugin.register({
    register: (given) => (contribution = given),
    rest: (route, { method, body }) =>
      fetchJSON(`/api/plugins/${plugin.id}${route}`, { method, headers, body: JSON.stringify(body) }),
  });
  window.__HERMES_PLUGINS__.register(plugin.id, contribution.render);
  return contribution.area;
};
