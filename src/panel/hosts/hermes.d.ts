// The parts of Hermes's two plugin interfaces that the glue uses.

interface ReactLike {
  createElement(type: unknown, props: object | null, ...children: unknown[]): unknown;
  useEffect(effect: () => (() => void) | undefined, dependencies: unknown[]): void;
  useRef(initial: null): { current: HTMLElement | null };
  useId(): string;
  useState<Value>(initial: Value): [Value, (value: Value) => void];
}

interface Window {
  __HERMES_PLUGIN_SDK__: { React: ReactLike; fetchJSON(route: string, request: RequestInit): Promise<unknown> };
  __HERMES_PLUGINS__: {
    register(plugin: string, component: () => unknown): void;
    registerSlot(plugin: string, slot: string, component: () => unknown): void;
  };
}

interface DesktopContext {
  register(contribution: { id: string; area: string; data?: object; render?(): unknown }): void;
  rest(route: string, request: { method: string; body: object }): Promise<unknown>;
  onDispose?(cleanUp: () => void): void;
}

declare module "@hermes/plugin-sdk" {
  type Atom = { get(): string | null };
  export const COMPOSER_AREAS: { actions: string };
  export const STATUSBAR_AREAS: { right: string };
  export const ROUTES_AREA: string;
  export const SIDEBAR_NAV_AREA: string;
  export const Codicon: unknown;
  export const host: { state: { focusedStoredSessionId?: Atom }; navigate(path: string): void };
  export function atom(value: null): Atom;
  export function useValue(atom: Atom): string | null;
}

declare module "react" {
  export const { createElement, useEffect, useId, useRef, useState }: ReactLike;
}
