// What the binary sends, and what the panel's parts have in common. Only the type checker reads this.

declare const PANEL_STYLE: string;

type Dial<Value> = { value: Value; source: string };
/** The panel names these itself. It shows any other switch that the binary lists just the same. */
type SwitchName = "edits" | "deps" | "syntax";
type Switch = { name: SwitchName; about: string; role: string; positions: { name: string; meaning: string }[] };

interface Board extends Record<SwitchName, Dial<string>> {
  session: string | null;
  target: "session" | "saved" | "project" | "defaults";
  root: string;
  scope: Dial<string[]>;
  lines: Dial<number> & { used: number; left: number | null };
  syntax: Dial<string> & { checked: number; passed: number; blocked: number };
  held: { stage: string; target: string }[];
  strays: { path: string; stage: string }[];
  warnings: string[];
}

type Preset = { name: string; edits: string; scope: string[]; lines: number; deps: string };
type Recent = { id: string; harness: string; root: string; idle_seconds: number; held: number };
type Decision = Record<"time" | "session" | "decision" | "tool" | "target" | "stage" | "reason", string>;
type View = { board: Board; status: string; switches: Switch[]; presets: Preset[]; sessions: Recent[]; log: Decision[] };

/** With neither field, the target that the console was started for. */
type Target = { session?: string; saved?: true };

/** The way to the binary. Both reject with a message for the person. */
interface Link {
  look(target: Target): Promise<View>;
  send(target: Target, command: string): Promise<{ notes: string[] }>;
}

/** Sends a line of the grammar, and tells whether it was carried out. */
type Send = (command: string) => Promise<boolean>;

/** A piece of the panel. It is built once and then kept up to date, so it never loses the focus. */
type Part = { node: HTMLElement; show(view: View): void };

interface PanelOptions {
  link: Link;
  target: Target;
  /** The host decides the target, so there is no picker. */
  fixed?: boolean;
  /** One low row, to go under a chat. */
  bar?: boolean;
  /** Why nothing may be changed, if so. */
  locked?: string;
  /** Hears the status line, or nothing while the binary does not answer. */
  onStatus?(status?: string): void;
}
