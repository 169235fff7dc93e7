// What package live/page tells the page. Times are in nanoseconds.

import type { PlacedFault } from './data.js';
import type { Field } from './types.js';

export interface LabState {
  time: number; paused: boolean; busy: boolean; failure?: string; restarts: number;
  /** Those in force or due, in the lab's own time. */
  faults: LabFault[];
  episodes?: Episodes;
  /** By scheme, and only in real time. */
  lateness?: string[];
  loads?: import('./types.js').Loads[];
}
export interface LabFault extends PlacedFault { number: number }

/** The episodes before and after a change of settings. */
export interface Episodes { before: number; after: number; changes: string[]; groups: EpisodeGroup[] }
export interface EpisodeGroup { name: string; measure: string; rows: { before: Figure; after: Figure; change: string }[] }
/** share is of the group's longest time. */
export interface Figure { text: string; share: number; bad?: boolean }

export interface LabForm {
  traffic: Field[]; faults: Field[]; settings: Field[];
  /** By scheme, and then by the path of a setting. */
  values: Record<string, string>[];
  schemes: string[]; links: string[]; nodes: string[];
  save: string; file: string;
}

/** What came of an action. Its state has no episodes. */
export interface Outcome { text: string; command: string; warnings?: string[]; state: LabState }
/** Asks for a change on behalf of a form. place shows a line of an error at its field, if it has one. */
export type Act = (form: HTMLElement, path: string, body: object, place?: (line: string) => boolean) => Promise<void>;
