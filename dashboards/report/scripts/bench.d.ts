// What the workbench's server sends. The names are those of its Go types.

import type { Fabric } from './data.js';
import type { Field } from './types.js';

/** A lab file's values: objects, arrays and strings. */
export type Tree = any;
export interface Edit { path: string; value: string }
export interface Located { line?: number; path?: string; message: string }
export interface Estimate { extent: string; memory: string; seconds: number; sweepSeconds: number; small: boolean }
export interface CheckedScheme { name: string; settings: Tree; automatic: Record<string, string>; sections: string[] }
export interface CheckedFabric extends Fabric { linkNames: string[]; faults: { kind: string; links?: number[]; nodes?: number[] }[] }
export interface Checked { digest: string; resolved: Tree; schemes: CheckedScheme[]; estimate: Estimate; fabric: CheckedFabric | null }
export interface Check { text: string; written: Tree; problems?: Located[]; warnings?: Located[]; lab: Checked | null }

export interface Choice { name: string; summary: string }
export interface Choices { folder: string; labs: Choice[]; files: string[]; presets: Choice[]; fields: Field[] }

export type Kind = 'runs' | 'sweeps';
export interface EntryName { kind: Kind; id: string }
export interface Entry {
  id: string; made: string; lab: string; line: string; base?: string; digest?: string; shortfall?: string;
  approximate?: boolean;
  jobs?: { scheme: string; ns: number | null }[];
}
export interface Job {
  number: number; kind: Kind; title: string; digest: string; state: 'waiting' | 'running' | 'done' | 'failed' | 'cancelled';
  done: number; seconds: number; id?: string; error?: string;
}
export interface Listing { jobs: Job[]; runs: Entry[]; sweeps: Entry[] }
export interface Repetition { command: string; files: { path: string; text: string }[] }
