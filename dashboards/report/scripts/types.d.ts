// What the scripts hand to one another.

import type { PlacedFault } from './data.js';
import type { Sketch } from './sketch.js';
import type { uPlot } from './uplot.js';

export interface Point { x: number; y: number }
export interface Box extends Point { width: number; height: number }
export type Pen = CanvasRenderingContext2D | Sketch;
export type Cell = string | number | null;
/** What a fabric looks like in one sample. The first two are by port, in percent. node is one that the user has chosen. */
export interface Scene { load: Uint8Array; paused: Uint8Array; faults: PlacedFault[]; node?: number }
/** A live lab as it is now, with the faults in force. */
export interface Present { idle: boolean; faults: PlacedFault[]; loads: Loads[] }
/** What the ports of a real-time lab have done of late. They are null until that has been measured. */
export interface Loads { load: number[] | null; paused: number[] | null; queue: number[] | null }
/** A way to draw a fabric at one width. */
export interface Layout {
  height: number;
  /** A chosen port below zero is none. */
  draw(pen: Pen, scene: Scene, chosen: number): void;
  distance(port: number, from: Point): number;
  /** The node whose box or name is at a point, or -1. */
  nodeAt(point: Point): number;
}

export interface PathShape { lines: Point[][]; colour: string; filled: boolean; width: number; dash: number[]; clip: Box | null }
/** The text's baseline passes through the point, with the share anchor of its width before it. */
export interface TextShape extends Point {
  text: string; colour: string; size: number; bold: boolean; anchor: number; width: number; upward: boolean;
}
/** A saved figure is headed by its title and its notes. */
export interface Exportable { title: string; notes?(): string[]; draw(sketch: Sketch): void; rows(): Cell[][] }
/** A line, unless its width is 0, and a marker's outline. The colour is one of the theme. */
export interface Mark { colour: string; dash: number[]; width: number; marker: Point[] }

export interface Tick { at: number; label: string }

/** Curves on one set of x values; null where a curve has no value. */
export interface Table { x: number[]; columns: (number | null)[][] }
export interface Span { min: number; max: number }

export interface Axis {
  title: string;
  /** "ns", "B" and "b/s" get a prefix to suit the values. */
  unit: string;
  log?: boolean;
  /** A tick for each x of the table, in place of round numbers. */
  ticks?: Tick[];
}

export interface ChartSpec {
  title: string;
  /** What a saved figure says beneath its title. */
  note?: string;
  /** How a scheme is drawn, if not as a plain line. */
  mark?(column: number): Mark;
  /** The data to export, if not just the table. */
  rows?(): Cell[][];
  table: Table;
  x: Axis;
  y: Axis;
  /** All of the x axis. */
  whole: Span;
  /** The y axis; without it, from zero to the highest value in view. Unless it is asked for all, it may leave out outliers. */
  height?: Span | ((all: boolean) => Span);
  /** Whether a value holds up to its x (-1) or from it on (1). With 0, underlay draws the values. */
  step: -1 | 0 | 1;
  /** Charts with the same link share their cursor. */
  link?: string;
  /** What the readout shows while there is no cursor. */
  resting: { label: string; value(column: number, view: Span): string };
  /** What the readout shows at the cursor, if not just the value. */
  reading?(column: number, index: number): string;
  underlay?(plot: uPlot): void;
  /** Pixels that underlay needs above the plot, beyond one line of text. */
  headroom?: number;
  /** Called when the user asks for another part of the x axis. */
  onZoom(view: Span): void;
  /** Called when the user clicks a point of the x axis. */
  onPick?(at: number): void;
}

/** A part of a drawing that can be read, and perhaps chosen. */
export interface Part extends Box { text(): string; choose?: () => void }
/** Parts are in rows from the top down, and in a row from left to right. */
export interface Picture { height: number; parts: Part[][] }
export interface DrawingSpec {
  title: string;
  draw(pen: Pen, width: number): Picture;
  rows(): Cell[][];
  /** What the line beneath it says while no part is pointed at. */
  resting?: string;
  /** What a saved figure says beneath its title, if not that. */
  note?: string;
}

export interface Column<Row> {
  title: string;
  /** The heading, if not just the title. */
  heading?(): Node;
  /** The unit of value, for the CSV. */
  unit?: string;
  /** Text is set to the left, and sorts upwards at first. */
  isText?: boolean;
  /** What it sorts by. Null sorts last. */
  value(row: Row): Cell;
  show(row: Row): Node | string;
}

/** A flow on a timeline, or several. Lane tells it from those of its row that it overlaps. */
export interface Bar { flow: number; flows: number; start: number; end: number; lost: number; state: number; host: string; lane: number }
export interface Track { name: string; bars: Bar[]; lanes: number }

/** Field and Variant in package schema. */
export interface Field {
  path: string; type: 'section' | 'list' | 'boolean' | 'number' | 'text'; help?: string; choices?: string[];
  short?: boolean; variants?: Record<string, Variant>;
}
export interface Variant { needs?: string[]; takes?: string[]; examples?: Record<string, string> }
