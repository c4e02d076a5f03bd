// The parts of Hermes's two plugin interfaces that the glue uses.

interface ReactLike {
  createElement(type: unknown, props: object | null, ...children: unknown[]): unknown;
  useEffect(effect: () => (() => void) | undefined, dependencies: unknown[]): void;
  useRef(initial: null): { current: HTMLElement | null };
  useState(): [string | undefined, (value?: string) => void];
}

interface Window {
  __HERMES_PLUGIN_SDK__: { React: ReactLike; fetchJSON(route: string, request: RequestInit): Promise<unknown> };
  __HERMES_PLUGINS__: {
    register(plugin: string, component: () => unknown): void;
    registerSlot(plugin: string, slot: string, component: () => unknown): void;
  };
}

interface DesktopContext {
  register(contribution: { id: string; area: string; render(): unknown }): void;
  rest(route: string, request: { method: string; body: object }): Promise<unknown>;
}

declare module "@hermes/plugin-sdk" {
  type Atom = { get(): string | null };
  export const host: { state: { focusedStoredSessionId?: Atom } };
  export function atom(value: null): Atom;
  export function useValue(atom: Atom): string | null;
}

declare module "react" {
  export const { createElement, useEffect, useRef, useState }: ReactLike;
}
